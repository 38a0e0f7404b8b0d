#include <scatter/checks.hpp>
#include <scatter/state.hpp>

#include <fmt/format.h>

namespace trowel {
namespace detail::scatter {
namespace {
void check_span(char const* name, Side const& side, int block) {
  if (side.window.span / block <= most_listed) return;
  throw InvalidArgument(
      fmt::format("trowel::ScatterPlan: `{}` spans {} entries; beside a list the limit is {}", name,
                  side.window.span, most_listed));
}

ScatterState analyse(Queue const& queue, IndexSet const& from_set, IndexSet const& to_set) {
  Region const region("trowel::scatter::plan");
  check_lengths(from_set, to_set);
  int const block = common_block(from_set, to_set);
  std::int64_t const blocks = from_set.size() / block;
  Side from = read_side(queue, "from", from_set, block), to = read_side(queue, "to", to_set, block);
  if (to.is_listed) check_span("from", from, block);
  if (from.is_listed) check_span("to", to, block);
  Schedule schedule = make_schedule(queue, from.indices, to.indices, blocks, to.window.span / block);
  if (from.is_listed) from.indices = {};
  if (to.is_listed) to.indices = {};
  return {block, blocks, from, to, std::move(schedule)};
}

void check_no_repeats(Queue const& queue, char const* name, Course const& course) {
  if (auto const target = repeated_target(queue, course.schedule)) {
    throw InvalidArgument(fmt::format("trowel::ScatterPlan::inverse: the index {} repeats in `{}`",
                                      course.written.first + *target * course.block, name));
  }
}
}  // namespace

Indices ScatterState::indices_of(Queue const& queue, Side const& side) const {
  if (!side.is_listed) return side.indices;
  return Indices(&side == &from ? restore_sources(queue, forward, blocks)
                                : restore_targets(queue, forward, blocks));
}

Course ScatterState::course(Queue const& queue, Direction direction) {
  auto const intersect = [this, &queue] {
    if (!sets_intersect) sets_intersect = find_intersection(queue, *this);
    return *sets_intersect;
  };
  if (direction == Direction::forward) return {forward, from.window, to.window, block, intersect};
  if (!reverse)
    reverse = make_schedule(queue, indices_of(queue, to), indices_of(queue, from), blocks,
                            from.window.span / block);
  return {*reverse, to.window, from.window, block, intersect};
}
}  // namespace detail::scatter

ScatterPlan::ScatterPlan(Queue const& queue, IndexSet const& from, IndexSet const& to)
    : ScatterPlan(detail::scatter::analyse(queue, from, to)) {}

ScatterPlan::ScatterPlan(detail::scatter::ScatterState parts)
    : state_(std::make_unique<detail::scatter::ScatterState>(std::move(parts))) {}

ScatterPlan::ScatterPlan(ScatterPlan&&) noexcept = default;
ScatterPlan& ScatterPlan::operator=(ScatterPlan&&) noexcept = default;
ScatterPlan::~ScatterPlan() = default;

detail::scatter::ScatterState& ScatterPlan::state() const {
  if (!state_) throw InvalidArgument("trowel::ScatterPlan: the plan has been moved from");
  return *state_;
}

std::int64_t ScatterPlan::size() const { return state().blocks * state().block; }
IndexWindow ScatterPlan::from_window() const { return state().from.window; }
IndexWindow ScatterPlan::to_window() const { return state().to.window; }

std::size_t ScatterPlan::index_bytes() const {
  auto const& plan = state();
  return bytes_of(plan.forward) + (plan.reverse ? bytes_of(*plan.reverse) : 0);
}

void ScatterPlan::run(Queue const& queue, Direction direction, detail::scatter::TransferList arrays,
                      detail::scatter::Method const& method) {
  auto& plan = state();
  if (direction == Direction::forward) {
    check_arrays("ScatterPlan::forward", arrays, plan.from.extent, plan.to.extent, method.combine);
  } else {
    check_arrays("ScatterPlan::reverse", arrays, plan.to.extent, plan.from.extent, method.combine);
  }
  plan.executor.run(queue, plan.course(queue, direction), arrays, method);
}

void ScatterPlan::fetch(Queue const& queue, Transfer const& transfer, detail::scatter::Array const& fetched) {
  auto& plan = state();
  char const* const call = "ScatterPlan::fetch_and_add";
  detail::scatter::check_arrays(call, {&transfer, 1}, plan.from.extent, plan.to.extent, Combine::add);
  check_fetched(call, transfer, fetched, size());
  plan.executor.fetch_and_add(queue, plan.course(queue, Direction::forward), transfer.arrays(), fetched);
}

ScatterPlan ScatterPlan::inverse(Queue const& queue) {
  auto& plan = state();
  detail::scatter::check_no_repeats(queue, "to", plan.course(queue, Direction::forward));
  auto const backwards = plan.course(queue, Direction::reverse);
  detail::scatter::check_no_repeats(queue, "from", backwards);
  return ScatterPlan(detail::scatter::ScatterState{plan.block, plan.blocks, plan.to, plan.from,
                                                   backwards.schedule, plan.forward});
}
}  // namespace trowel
