// What is found from a plan's pairs, spelled out again.
#include <scatter/state.hpp>
#include <trowel/core/detail/sort.hpp>

#include <fmt/format.h>

namespace trowel::detail::scatter {
/// The caller's index at a position.
struct SpelledOut {
  Indices blocks;
  std::int64_t first;
  int block;

  KOKKOS_FUNCTION std::int64_t operator()(std::int64_t k) const {
    return first + blocks.at(k / block) * block + k % block;
  }
};

struct MarkIndexKernel {
  static constexpr char const* label = "trowel::scatter::mark";
  SpelledOut indices;
  int* marks;

  KOKKOS_FUNCTION void operator()(std::int64_t k) const {
    std::int64_t const offset = indices(k) - indices.first;
    Kokkos::atomic_fetch_or(marks + offset / 32, static_cast<int>(1U << offset % 32));
  }
};

struct IsMarked {
  SpelledOut indices;
  IndexWindow window;
  int const* marks;

  KOKKOS_FUNCTION bool operator()(std::int64_t k) const {
    std::int64_t const offset = indices(k) - window.first;
    return offset >= 0 && offset < window.span && (marks[offset / 32] >> offset % 32 & 1) != 0;
  }
};

/// For each pair of the second plan, finds the first plan's pairs that end where it starts, and numbers the
/// paths.
struct CountPathsKernel {
  static constexpr char const* label = "trowel::scatter::count_paths";
  std::int64_t const* sorted_targets;
  std::int64_t first_count;
  SpelledOut second_sources;
  std::int64_t *group_ends, *path_ends;

  KOKKOS_FUNCTION void operator()(std::int64_t k, std::int64_t& paths, bool is_final) const {
    std::int64_t const middle = second_sources(k),
                       end = first_at_least(sorted_targets, first_count, middle + 1);
    paths += end - first_at_least(sorted_targets, end, middle);
    if (!is_final) return;
    group_ends[k] = end;
    path_ends[k] = paths;
  }
};

struct ListPathsKernel {
  static constexpr char const* label = "trowel::scatter::list_paths";
  SpelledOut first_sources, second_targets;
  int const* first_order;
  std::int64_t const *group_ends, *path_ends;
  std::int64_t second_count;
  std::int64_t *from, *to;

  KOKKOS_FUNCTION void operator()(std::int64_t path) const {
    std::int64_t const k = first_at_least(path_ends, second_count, path + 1);
    from[path] = first_sources(first_order[group_ends[k] - (path_ends[k] - path)]);
    to[path] = second_targets(k);
  }
};

namespace {
SpelledOut spell_out(Queue const& queue, ScatterState const& plan, Side const& side) {
  return {plan.indices_of(queue, side), side.window.first, plan.block};
}

void check_path_count(std::int64_t count) {
  if (count > most_listed) {
    throw InvalidArgument(
        fmt::format("trowel::compose: a plan would list {} pairs; the limit is {}", count, most_listed));
  }
}
}  // namespace

bool find_intersection(Queue const& queue, ScatterState const& plan) {
  std::int64_t const count = plan.blocks * plan.block;
  if (count > most_listed) return true;
  SpelledOut const from = spell_out(queue, plan, plan.from), to = spell_out(queue, plan, plan.to);
  auto const marks = pick(queue, {nullptr, 0, 0}, {}, ceil_div(plan.to.window.span, 32));
  launch(queue, count, MarkIndexKernel{to, marks.data()});
  return select(queue, MarkIndexKernel::label, count, IsMarked{from, plan.to.window, marks.data()}).size() >
         0;
}
}  // namespace trowel::detail::scatter

trowel::ScatterPlan trowel::compose(Queue const& queue, ScatterPlan const& first, ScatterPlan const& second) {
  using namespace detail::scatter;
  ScatterState const &a = PlanAccess::state(first), &b = PlanAccess::state(second);
  if (a.to.extent != b.from.extent) {
    throw InvalidArgument(fmt::format(
        "trowel::compose: the first plan writes arrays of {} entries, and the second reads arrays of {}",
        a.to.extent, b.from.extent));
  }
  check_path_count(std::max(first.size(), second.size()));
  char const* const label = "trowel::scatter::compose";
  SpelledOut const first_sources = spell_out(queue, a, a.from), first_targets = spell_out(queue, a, a.to);
  SpelledOut const second_sources = spell_out(queue, b, b.from), second_targets = spell_out(queue, b, b.to);

  auto const sorted_targets = detail::tabulate<std::int64_t>(queue, label, first.size(), first_targets);
  auto const order = pick(queue, {}, {}, first.size());
  detail::sort_by_key(queue, sorted_targets, order, detail::bits_for(a.to.window.first + a.to.window.span));
  auto const group_ends = allocate<std::int64_t>(queue, label, second.size()),
             path_ends = allocate<std::int64_t>(queue, label, second.size());
  detail::launch_scan(queue, second.size(),
                      CountPathsKernel{sorted_targets.data(), first.size(), second_sources, group_ends.data(),
                                       path_ends.data()});
  std::int64_t const paths =
      second.size() == 0 ? 0
                         : index_at(queue, {path_ends.data(), 1, sizeof(std::int64_t)}, second.size() - 1);
  check_path_count(paths);

  auto const from = allocate<std::int64_t>(queue, label, paths),
             to = allocate<std::int64_t>(queue, label, paths);
  detail::launch(queue, paths,
                 ListPathsKernel{first_sources, second_targets, order.data(), group_ends.data(),
                                 path_ends.data(), second.size(), from.data(), to.data()});
  return {queue, IndexSet(a.from.extent, from), IndexSet(b.to.extent, to)};
}
