#include <scatter/schedule.hpp>
#include <trowel/core/detail/sort.hpp>

#include <algorithm>
#include <utility>

namespace trowel::detail::scatter {
/// Tells whether a pair, among pairs sorted by target, has a property.
struct PairTest {
  enum Property { starts_group, overfills_group, in_short_group, in_long_group, starts_partial };
  int const* targets;
  std::int64_t count;
  Property property;

  KOKKOS_FUNCTION bool operator()(std::int64_t k) const {
    if (property == starts_group) return k == 0 || targets[k] != targets[k - 1];
    if (property == overfills_group) return k >= longest_group && targets[k] == targets[k - longest_group];
    std::int64_t const start = first_at_least(targets, k, targets[k]);
    if (property == starts_partial) return (k - start) % longest_group == 0;
    bool const is_long = start + longest_group < count && targets[start + longest_group] == targets[k];
    return is_long == (property == in_long_group);
  }
};

struct RestoreKernel {
  static constexpr char const* label = "trowel::scatter::restore";
  Pairs pairs;
  Sequence positions;
  bool wants_targets;
  int* indices;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    Group const group = pairs.group(row);
    for (std::int64_t k = group.begin; k < group.end; ++k)
      indices[positions(k)] = static_cast<int>(wants_targets ? group.target : pairs.source(k));
  }
};

/// The target of a group with several pairs, and -1 for any other.
struct RepeatedTarget {
  Pairs pairs;

  KOKKOS_FUNCTION std::int64_t operator()(std::int64_t row) const {
    Group const group = pairs.group(row);
    return group.end - group.begin > 1 ? group.target : -1;
  }
};

namespace {
struct SortedPairs {
  Span<int const> targets;
  Indices sources, positions;

  std::int64_t count() const { return static_cast<std::int64_t>(targets.size()); }
};

Span<int> select_pairs(Queue const& queue, SortedPairs const& pairs, PairTest::Property property) {
  return select(queue, "trowel::scatter::starts", pairs.count(),
                PairTest{pairs.targets.data(), pairs.count(), property});
}

Span<int> pick_listed(Queue const& queue, Sequence indices, Span<int const> const& positions) {
  return pick(queue, indices, {positions.data()}, static_cast<std::int64_t>(positions.size()));
}

SortedPairs subset(Queue const& queue, SortedPairs const& pairs, PairTest::Property property) {
  auto const chosen = select_pairs(queue, pairs, property);
  return {pick_listed(queue, {pairs.targets.data()}, chosen),
          compress(queue, pick_listed(queue, pairs.sources.at, chosen)),
          compress(queue, pick_listed(queue, pairs.positions.at, chosen))};
}

/// Groups get a start and a target if that takes no more memory than a target for each pair.
Step short_groups(Queue const& queue, int level, SortedPairs const& pairs) {
  std::int64_t const count = pairs.count();
  auto const starts = select_pairs(queue, pairs, PairTest::starts_group);
  auto const groups = static_cast<std::int64_t>(starts.size());
  if (groups == count)
    return {level, Form::distinct, count, count, pairs.sources, compress(queue, pairs.targets),
            {},    pairs.positions};
  if (2 * groups > count)
    return {level, Form::sorted, count, count, pairs.sources, Indices(pairs.targets), {}, pairs.positions};
  return {level,
          Form::grouped,
          count,
          groups,
          pairs.sources,
          compress(queue, pick_listed(queue, {pairs.targets.data()}, starts)),
          compress(queue, starts),
          pairs.positions};
}

Schedule schedule_sorted(Queue const& queue, SortedPairs pairs) {
  Schedule schedule;
  int level = 0;
  for (; select_pairs(queue, pairs, PairTest::overfills_group).size() > 0; ++level) {
    SortedPairs const few = subset(queue, pairs, PairTest::in_short_group);
    if (few.count() > 0) schedule.push_back(short_groups(queue, level, few));
    SortedPairs const many = subset(queue, pairs, PairTest::in_long_group);
    auto const starts = select_pairs(queue, many, PairTest::starts_partial);
    pairs = {pick_listed(queue, {many.targets.data()}, starts), {}, {}};
    schedule.push_back({level, Form::partial, many.count(), pairs.count(), many.sources,
                        compress(queue, pairs.targets), compress(queue, starts), many.positions});
  }
  schedule.push_back(short_groups(queue, level, pairs));
  return schedule;
}

/// The same tree as for a list, with nothing stored.
Schedule schedule_one_target(Indices sources, Indices const& target, std::int64_t count) {
  Schedule schedule;
  for (int level = 0;; ++level) {
    std::int64_t const rows = ceil_div(count, longest_group);
    schedule.push_back({level,
                        rows > 1 ? Form::partial : Form::grouped,
                        count,
                        rows,
                        sources,
                        target,
                        Indices(0, longest_group),
                        {}});
    if (rows == 1) return schedule;
    sources = {};
    count = rows;
  }
}

Span<int> restore(Queue const& queue, Schedule const& schedule, std::int64_t count, bool wants_targets) {
  auto indices = allocate<int>(queue, "trowel::scatter::indices", count);
  for (Step const& step : schedule)
    if (step.level == 0)
      launch(queue, step.rows, RestoreKernel{step.pairs(), step.positions.at, wants_targets, indices.data()});
  return indices;
}
}  // namespace

Schedule make_schedule(Queue const& queue, Indices const& sources, Indices const& targets, std::int64_t count,
                       std::int64_t target_limit) {
  if (count == 0) return {};
  Step const in_given_order{0, Form::distinct, count, count, sources, targets, {}, {}};
  if (!targets.at.list) {
    if (targets.at.step == 0) return schedule_one_target(sources, targets, count);
    return {as_runs(queue, in_given_order).value_or(in_given_order)};
  }
  auto const keys = pick(queue, targets.at, {}, count), positions = pick(queue, {}, {}, count);
  sort_by_key(queue, keys, positions, bits_for(target_limit - 1));
  Indices const order = compress(queue, positions);
  bool const sources_count_up = sources.at.is_contiguous() && sources.at.first == 0;
  Schedule schedule = schedule_sorted(
      queue,
      {keys, sources_count_up ? order : compress(queue, pick_listed(queue, sources.at, positions)), order});
  if (schedule.size() == 1 && schedule[0].form == Form::distinct) {
    std::optional<Step> runs = as_runs(queue, in_given_order);
    if (!runs) runs = as_runs(queue, schedule[0]);
    schedule[0] = runs.value_or(schedule[0]);
  }
  queue.fence("trowel::scatter::schedule");
  return schedule;
}

Span<int> restore_sources(Queue const& queue, Schedule const& schedule, std::int64_t count) {
  return restore(queue, schedule, count, false);
}

Span<int> restore_targets(Queue const& queue, Schedule const& schedule, std::int64_t count) {
  return restore(queue, schedule, count, true);
}

void forget_positions(Schedule& schedule) {
  std::int64_t first = 0;
  for (Step& step : schedule) {
    if (step.level == 0) step.positions = Indices(std::exchange(first, first + step.count), 1);
  }
}

std::optional<std::int64_t> repeated_target(Queue const& queue, Schedule const& schedule) {
  for (Step const& step : schedule) {
    if (step.form == Form::distinct || step.form == Form::runs) continue;
    // One target alone: its pairs may be too many to list.
    if (!step.targets.at.list && step.targets.at.step == 0) return step.targets.at.first;
    auto const targets = to_host(
        queue, tabulate<int>(queue, "trowel::scatter::repeats", step.rows, RepeatedTarget{step.pairs()}));
    return *std::find_if(targets.begin(), targets.end(), [](int target) { return target >= 0; });
  }
  return std::nullopt;
}

std::size_t bytes_of(Schedule const& schedule) {
  std::size_t bytes = 0;
  for (Step const& step : schedule) {
    bytes += step.sources.bytes() + step.targets.bytes() + step.starts.bytes() +
             step.runs.size() * sizeof(Run) + step.run_marks.size() * sizeof(int);
    if (step.positions.at.list != step.sources.at.list) bytes += step.positions.bytes();
  }
  return bytes;
}
}  // namespace trowel::detail::scatter
