#include <scatter/execute.hpp>
#include <trowel/scatter/scatter_plan.hpp>

#include <fmt/core.h>

#include <optional>

namespace trowel {
namespace detail::scatter {
/// The sides keep no lists: the forward schedule holds all that is needed to restore them.
struct ScatterState {
  int block;
  std::int64_t blocks;
  Side from, to;
  bool from_is_listed, to_is_listed;
  Schedule forward;
  std::optional<Schedule> reverse = {};
  Executor executor = {};

  Indices from_indices(Queue const& queue) const {
    return from_is_listed ? Indices(restore_sources(queue, forward, blocks)) : from.indices;
  }
  Indices to_indices(Queue const& queue) const {
    return to_is_listed ? Indices(restore_targets(queue, forward, blocks)) : to.indices;
  }

  Course course(Queue const& queue, Direction direction) {
    if (direction == Direction::forward) return {forward, from.window, to.window, block};
    if (!reverse)
      reverse =
          make_schedule(queue, to_indices(queue), from_indices(queue), blocks, from.window.span / block);
    return {*reverse, to.window, from.window, block};
  }
};
}  // namespace detail::scatter

namespace scatter = detail::scatter;

namespace {
void check_arrays(char const* call, scatter::TransferList arrays, std::size_t source_extent,
                  std::size_t destination_extent, Combine combine) {
  auto const refuse = [call](std::string const& cause) {
    throw InvalidArgument(fmt::format("trowel::ScatterPlan::{}: {}", call, cause));
  };
  auto const check_extent = [&](char const* role, scatter::Array const& array, std::size_t extent) {
    if (array.extent != extent)
      refuse(fmt::format("the {} '{}' has {} entries; the plan needs {}", role, array.label, array.extent,
                         extent));
  };
  for (Transfer const& transfer : arrays) {
    auto const& [type, source, destination] = transfer.arrays();
    check_extent("source", source, source_extent);
    check_extent("destination", destination, destination_extent);
    if (source.columns != destination.columns) {
      refuse(fmt::format("the source '{}' has {} columns and the destination '{}' has {}", source.label,
                         source.columns, destination.label, destination.columns));
    }
    if (!type.is_ordered && (combine == Combine::max || combine == Combine::min)) {
      refuse(fmt::format("'{}' holds complex numbers, which have no max or min", source.label));
    }
    if (destination.extent * destination.columns == 0) continue;
    for (Transfer const* earlier = arrays.begin(); earlier != &transfer; ++earlier) {
      if (earlier->arrays().destination.layout.data == destination.layout.data)
        refuse(fmt::format("the destination '{}' is given twice", destination.label));
    }
  }
}
}  // namespace

ScatterPlan::ScatterPlan(Queue const& queue, IndexSet const& from, IndexSet const& to) {
  detail::Region const region("trowel::scatter::plan");
  scatter::check_lengths(from, to);
  int const block = scatter::common_block(from, to);
  std::int64_t const blocks = from.size() / block;
  scatter::Side sources = scatter::read_side(queue, "from", from, block),
                targets = scatter::read_side(queue, "to", to, block);
  bool const from_is_listed = sources.indices.at.list, to_is_listed = targets.indices.at.list;
  if (to_is_listed && sources.window.span / block > std::numeric_limits<int>::max()) {
    throw InvalidArgument(
        fmt::format("trowel::ScatterPlan: `from` spans {} entries; beside a list the limit is 2^31 - 1",
                    sources.window.span));
  }
  if (from_is_listed && targets.window.span / block > std::numeric_limits<int>::max()) {
    throw InvalidArgument(
        fmt::format("trowel::ScatterPlan: `to` spans {} entries; beside a list the limit is 2^31 - 1",
                    targets.window.span));
  }
  scatter::Schedule schedule =
      scatter::make_schedule(queue, sources.indices, targets.indices, blocks, targets.window.span / block);
  if (from_is_listed) sources.indices = {};
  if (to_is_listed) targets.indices = {};
  state_ = std::make_unique<scatter::ScatterState>(scatter::ScatterState{
      block, blocks, sources, targets, from_is_listed, to_is_listed, std::move(schedule)});
}

ScatterPlan::ScatterPlan(ScatterPlan&&) noexcept = default;
ScatterPlan& ScatterPlan::operator=(ScatterPlan&&) noexcept = default;
ScatterPlan::~ScatterPlan() = default;

scatter::ScatterState& ScatterPlan::state() const {
  if (!state_) throw InvalidArgument("trowel::ScatterPlan: the plan has been moved from");
  return *state_;
}

std::int64_t ScatterPlan::size() const { return state().blocks * state().block; }
IndexWindow ScatterPlan::from_window() const { return state().from.window; }
IndexWindow ScatterPlan::to_window() const { return state().to.window; }

std::size_t ScatterPlan::index_bytes() const {
  return scatter::bytes_of(state().forward) + (state().reverse ? scatter::bytes_of(*state().reverse) : 0);
}

void ScatterPlan::run(Queue const& queue, scatter::Direction direction, scatter::TransferList arrays,
                      Combine combine) {
  run(queue, direction, arrays, combine, scatter::launch_built_in);
}

void ScatterPlan::run(Queue const& queue, scatter::Direction direction, scatter::TransferList arrays,
                      Combine combine, scatter::BatchLauncher const& launcher) {
  scatter::ScatterState& plan = state();
  if (direction == scatter::Direction::forward) {
    check_arrays("forward", arrays, plan.from.extent, plan.to.extent, combine);
  } else {
    check_arrays("reverse", arrays, plan.to.extent, plan.from.extent, combine);
  }
  plan.executor.run(queue, plan.course(queue, direction), arrays, combine, launcher);
}
}  // namespace trowel
