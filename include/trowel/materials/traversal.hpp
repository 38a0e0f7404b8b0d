#pragma once
#include <trowel/core/detail/launch.hpp>
#include <trowel/materials/ranges.hpp>

#include <string>

namespace trowel {
namespace detail {
/// \throws InvalidArgument if the map has changed since the range was taken.
void require_current(Stamp const& stamp, std::string const& label);

template <class Range, class Function>
struct VisitKernel {
  Range range;
  Function function;

  template <class... Partial>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t position, Partial&... partial) const {
    auto const item = range[static_cast<int>(position)];
    if constexpr (std::is_same_v<Range, LevelRange>) {
      if (!item) return;
    }
    function(item, partial...);
  }
};
}  // namespace detail

/// Calls `function(MixedCell)` for each cell of a CellRange, or `function(Slot)` for each slot of a SlotList
/// or LevelRange, in parallel. One launch; neither allocates nor waits.
/// \throws InvalidArgument if an update has outdated `range`.
template <class Range, class Function>
void for_each(Queue const& queue, std::string const& label, Range const& range, Function const& function) {
  detail::require_current(range.stamp(), label);
  detail::launch(queue, label.c_str(), range.size(), detail::VisitKernel<Range, Function>{range, function});
}
}  // namespace trowel
