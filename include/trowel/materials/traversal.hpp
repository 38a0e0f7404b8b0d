#pragma once
#include <trowel/core/detail/launch.hpp>
#include <trowel/core/math.hpp>
#include <trowel/materials/ranges.hpp>

#include <string>

namespace trowel {
namespace detail {
/// \throws InvalidArgument if the map has changed since the range was taken.
void require_current(MapStamp const& stamp, std::string const& label);

template <class Range, class Function>
struct VisitKernel {
  Range range;
  Function function;

  std::int64_t threads() const {
    return on_gpu ? ceil_div<std::int64_t>(range.size(), 2 * block_size) * block_size : range.size();
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t thread) const {
    if constexpr (on_gpu) {
      // Values can be loaded only once their slot is known. With two items, a thread waits once for both.
      auto const i = static_cast<unsigned>(thread), last = static_cast<unsigned>(range.size() - 1);
      unsigned const first = i + i / block_size * block_size, second = first + block_size;
      if (first > last) return;
      auto const first_item = range[first], second_item = range[math::min(second, last)];
      visit(first_item);
      if (second <= last) visit(second_item);
    } else {
      visit(range[static_cast<int>(thread)]);
    }
  }

  template <class Item>
  KOKKOS_FORCEINLINE_FUNCTION void visit(Item const& item) const {
    if constexpr (std::is_same_v<Range, LevelRange>) {
      if (!item) return;
    }
    function(item);
  }
};
}  // namespace detail

/// Calls `function(MixedCell)` for each cell of a CellRange, or `function(Slot)` for each slot of a SlotList
/// or LevelRange, in parallel. One launch; neither allocates nor waits.
/// \throws InvalidArgument if an update has outdated `range`.
template <class Range, class Function>
void for_each(Queue const& queue, std::string const& label, Range const& range, Function const& function) {
  detail::require_current(range.stamp(), label);
  detail::VisitKernel<Range, Function> const kernel{range, function};
  detail::launch(queue, label.c_str(), kernel.threads(), kernel);
}
}  // namespace trowel
