// Turns a schedule and the arrays of a call into launches.
#pragma once
#include <scatter/schedule.hpp>

#include <vector>

namespace trowel::detail::scatter {
void launch_built_in(Queue const& queue, Batch const& batch);

/// One direction of a plan.
struct Course {
  Schedule const& schedule;
  IndexWindow read, written;
  int block;
};

/// Runs schedules, and owns their workspace.
class Executor {
 public:
  void run(Queue const& queue, Course const& course, TransferList arrays, Combine combine,
           BatchLauncher const& launcher);

  /// An array of the call under way. Its layouts begin at the windows.
  struct Flow {
    ValueType type;
    int columns;
    ArrayLayout source, destination;
    bool needs_snapshot = false;
    ArrayLayout snapshot = {}, partials[2] = {};  ///< Levels write the two in turn.
  };

 private:
  void lay_out_workspace(Queue const& queue, Course const& course);

  std::vector<Flow> flows_;
  Span<char> workspace_;
};
}  // namespace trowel::detail::scatter
