#pragma once
#include <trowel/materials/detail/traversal_kernels.hpp>

#include <string>
#include <vector>

namespace trowel {
/// Calls `function(MixedCell)` for each cell of a CellRange or CellSubset, or `function(Slot)` for each slot
/// of a SlotList or LevelRange, in parallel. One launch; neither allocates nor waits.
///
/// \throws InvalidArgument if an update has outdated `range`.
template <class Range, class Function>
void for_each(Queue const& queue, std::string const& label, Range const& range, Function const& function) {
  detail::require_current(range.stamp(), label);
  detail::VisitKernel<Range, Function> const kernel{range, function};
  detail::launch(queue, label.c_str(), kernel.threads(), kernel);
}

/// As a for_each over each of `lists`, all at the same time: one launch takes 64 lists. Neighbouring threads
/// work on one list, so a `function` that branches on the material does not diverge.
///
/// \throws InvalidArgument if a list is outdated, or the lists belong to different maps.
template <class Function>
void for_each(Queue const& queue, std::string const& label, std::vector<SlotList> const& lists,
              Function const& function) {
  detail::require_lists_of_one_map(lists, label);
  constexpr std::size_t most = detail::ListChunks::most_lists;
  for (std::size_t first = 0; first < lists.size(); first += most) {
    detail::VisitChunksKernel<Function> const kernel{{&lists[first], math::min(most, lists.size() - first)},
                                                     function};
    detail::launch(queue, label.c_str(), kernel.threads(), kernel);
  }
}

/// As for_each, with `function(item, partial)`. As in Kokkos::parallel_reduce, `result` is a scalar or a View
/// to sum into, or a reducer such as Kokkos::Min; the call waits for `queue` if it refers to a scalar.
///
/// As there, the rounding of a floating-point sum depends on the number of threads.
template <class Range, class Function, class Result>
void reduce(Queue const& queue, std::string const& label, Range const& range, Function const& function,
            Result&& result) {
  detail::require_current(range.stamp(), label);
  using Value = typename detail::ReducedValue<std::decay_t<Result>>::Type;
  detail::launch_reduce(queue, label.c_str(), range.size(),
                        detail::ReduceItemsKernel<Range, Function, Value>{range, function},
                        std::forward<Result>(result));
}
}  // namespace trowel
