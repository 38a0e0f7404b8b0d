// Turns a schedule and the arrays of a call into launches.
#pragma once
#include <scatter/overlap.hpp>
#include <scatter/schedule.hpp>
#include <trowel/scatter/detail/kernel.hpp>

#include <functional>
#include <vector>

namespace trowel::detail::scatter {
/// One direction of a plan.
struct Course {
  Schedule const& schedule;
  IndexWindow read, written;
  int block;
  std::function<bool()> sets_intersect;  ///< Asked only for a call in place.
};

/// An array of the call under way. Its layouts begin at the windows.
struct Flow {
  ValueType type;
  int columns;
  ArrayLayout source, destination;
  bool needs_snapshot = false;
  ArrayLayout snapshot = {}, partials = {};

  Stretch read(IndexWindow window) const { return {source, window.span, columns, type.bytes()}; }
  Stretch written(IndexWindow window) const { return {destination, window.span, columns, type.bytes()}; }
};

Flow flow_of(ArrayPair const& arrays, IndexWindow read, IndexWindow written);

/// Runs schedules, and owns their workspace.
class Executor {
 public:
  void run(Queue const& queue, Course const& course, TransferList arrays, Method const& method);
  void fetch_and_add(Queue const& queue, Course const& course, ArrayPair const& arrays, Array const& fetched);

 private:
  /// Gives the flows their workspace, and copies each source that the call may overwrite.
  void prepare(Queue const& queue, Course const& course, BatchLauncher const& launcher);
  void lay_out_workspace(Queue const& queue, Course const& course);
  void move(Queue const& queue, Course const& course, Step const& step, Method const& method) const;

  std::vector<Flow> flows_;
  Span<char> workspace_;
};
}  // namespace trowel::detail::scatter
