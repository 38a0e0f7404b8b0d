// The pairs of one direction, sorted by target so that each target is written by one worker.
#pragma once
#include <scatter/indices.hpp>

#include <optional>
#include <vector>

namespace trowel::detail::scatter {
/// A target's pairs are combined one after the other if they are at most this many. More are cut into groups
/// of this length, whose results are the target's pairs at the next level. It decides the bits of a sum.
inline constexpr int longest_group = 128;

/// One launch. Level 0 reads the source, and a later one the partial results of the level before it.
struct Step {
  int level = 0;
  Form form = Form::distinct;
  std::int64_t count = 0, rows = 0;
  Indices sources, targets, starts;
  Indices positions;  ///< of the pairs in the caller's order; at level 0 only

  Span<Run const> runs = {};
  Span<int const> run_marks = {};

  Pairs pairs() const {
    return {form, count, rows, sources.at, targets.at, starts.at, {runs.data(), run_marks.data()}};
  }
};

/// `step`, whose targets are distinct, as runs; nothing if it has no list or its runs are short. Waits for
/// `queue`.
std::optional<Step> as_runs(Queue const& queue, Step const& step);

using Schedule = std::vector<Step>;

/// Waits for `queue`. The targets are below `target_limit`.
Schedule make_schedule(Queue const& queue, Indices const& sources, Indices const& targets, std::int64_t count,
                       std::int64_t target_limit);

/// The sources, or the targets, that `schedule` was made from.
Span<int> restore_sources(Queue const& queue, Schedule const& schedule, std::int64_t count);
Span<int> restore_targets(Queue const& queue, Schedule const& schedule, std::int64_t count);

/// Frees the caller's order. The pairs are then restored in that of the schedule.
void forget_positions(Schedule& schedule);

/// A target that has several pairs, if there is one. Waits for `queue`.
std::optional<std::int64_t> repeated_target(Queue const& queue, Schedule const& schedule);

std::size_t bytes_of(Schedule const& schedule);
}  // namespace trowel::detail::scatter
