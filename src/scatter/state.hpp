// What a ScatterPlan holds, and the way in for the rest of the library.
#pragma once
#include <scatter/execute.hpp>
#include <trowel/scatter/scatter_plan.hpp>

#include <optional>

namespace trowel::detail::scatter {
/// The sides keep no lists: the forward schedule holds all that is needed to restore them.
struct ScatterState {
  int block;
  std::int64_t blocks;
  Side from, to;
  Schedule forward;
  std::optional<Schedule> reverse = {};
  std::optional<bool> sets_intersect = {};
  Executor executor = {};

  /// The blocks of a side, in the caller's order.
  Indices indices_of(Queue const& queue, Side const& side) const;

  /// Makes the reverse schedule when it is first needed.
  Course course(Queue const& queue, Direction direction);
};

/// Whether an index is in both sets. Waits for `queue`.
bool find_intersection(Queue const& queue, ScatterState const& plan);

struct PlanAccess {
  static ScatterState const& state(ScatterPlan const& plan) { return plan.state(); }

  /// A plan that only runs forward, and so needs 4 bytes less for each pair.
  static ScatterPlan one_way(Queue const& queue, IndexSet const& from, IndexSet const& to) {
    ScatterPlan plan(queue, from, to);
    forget_positions(plan.state().forward);
    return plan;
  }

  /// As the plan's own calls, for arrays that have been checked.
  static void run(ScatterPlan& plan, Queue const& queue, TransferList arrays, Method const& method) {
    plan.state().executor.run(queue, plan.state().course(queue, Direction::forward), arrays, method);
  }
  static void fetch(ScatterPlan& plan, Queue const& queue, Transfer const& transfer, Array const& fetched) {
    plan.fetch(queue, transfer, fetched);
  }
};
}  // namespace trowel::detail::scatter
