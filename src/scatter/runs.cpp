// Finds the stretches of a list in which sources and targets are both strided.
#include <scatter/schedule.hpp>
#include <trowel/core/detail/sort.hpp>

namespace trowel::detail::scatter {
/// Decides from a pair's neighbours alone. Inside a run, every pair from the third on keeps the steps of the
/// pair before it; the second is free to change them.
struct StartsRun {
  Sequence sources, targets;
  std::int64_t count;

  KOKKOS_FUNCTION bool keeps_steps(std::int64_t k) const {
    return k >= 2 && k < count && sources(k) - sources(k - 1) == sources(k - 1) - sources(k - 2) &&
           targets(k) - targets(k - 1) == targets(k - 1) - targets(k - 2);
  }

  /// Whether the step to a pair is like neither the one before it nor the one after.
  KOKKOS_FUNCTION bool jumps(std::int64_t k) const {
    return k == 0 || (!keeps_steps(k) && !keeps_steps(k + 1));
  }

  KOKKOS_FUNCTION bool operator()(std::int64_t k) const {
    return jumps(k) || (!keeps_steps(k) && !jumps(k - 1));
  }
};

struct DescribeRun {
  Sequence sources, targets;
  int const* starts;
  int runs, count;

  KOKKOS_FUNCTION Run operator()(std::int64_t run) const {
    int const start = starts[run], end = run + 1 < runs ? starts[run + 1] : count,
              second = math::min(start + 1, end - 1);
    auto const source = static_cast<int>(sources(start)), target = static_cast<int>(targets(start));
    return {start,
            end,
            source,
            target,
            static_cast<int>(sources(second)) - source,
            static_cast<int>(targets(second)) - target};
  }
};

struct MarkRun {
  int const* starts;
  int runs;

  KOKKOS_FUNCTION std::int64_t operator()(std::int64_t mark) const {
    return first_at_least(starts, runs, mark * Runs::mark_spacing + 1) - 1;
  }
};

std::optional<Step> as_runs(Queue const& queue, Step const& step) {
  // Shorter runs save too little memory to pay for looking them up.
  constexpr std::size_t least_mean_length = 16;
  Sequence const sources = step.sources.at, targets = step.targets.at;
  if (!sources.list && !targets.list) return std::nullopt;
  char const* const label = "trowel::scatter::runs";
  auto const starts = select(queue, label, step.count, StartsRun{sources, targets, step.count});
  if (starts.size() * least_mean_length > static_cast<std::size_t>(step.count)) return std::nullopt;

  auto const runs = static_cast<int>(starts.size());
  Step result{step.level, Form::runs, step.count, step.count, {}, {}, {}, step.positions};
  result.runs = tabulate<Run>(
      queue, label, runs, DescribeRun{sources, targets, starts.data(), runs, static_cast<int>(step.count)});
  result.run_marks =
      tabulate<int>(queue, label, ceil_div(step.count, Runs::mark_spacing), MarkRun{starts.data(), runs});
  queue.fence(label);
  return result;
}
}  // namespace trowel::detail::scatter
