#pragma once
#include <trowel/core/detail/launch.hpp>
#include <trowel/core/math.hpp>
#include <trowel/materials/ranges.hpp>

#include <string>

namespace trowel {
namespace detail {
/// \throws InvalidArgument if the map has changed since the range was taken.
void require_current(MapStamp const& stamp, std::string const& label);

template <class Range, class Item>
KOKKOS_FORCEINLINE_FUNCTION bool is_visited(Item const& item) {
  return !std::is_same_v<Range, LevelRange> || item.index() >= 0;
}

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
      if (is_visited<Range>(first_item)) function(first_item);
      if (second <= last && is_visited<Range>(second_item)) function(second_item);
    } else {
      auto const item = range[static_cast<int>(thread)];
      if (is_visited<Range>(item)) function(item);
    }
  }
};

template <class Range, class Function, class Value>
struct ReduceItemsKernel {
  using value_type = Value;
  Range range;
  Function function;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t position, Value& partial) const {
    auto const item = range[static_cast<int>(position)];
    if (is_visited<Range>(item)) function(item, partial);
  }
};

/// What a reduction into a scalar, a View or a Kokkos reducer accumulates.
template <class Result, class = void>
struct ReducedValue {
  using Type = Result;
};
template <class Result>
struct ReducedValue<Result, std::enable_if_t<Kokkos::is_view<Result>::value>> {
  using Type = typename Result::non_const_value_type;
};
template <class Result>
struct ReducedValue<Result, std::void_t<typename Result::reducer>> {
  using Type = typename Result::value_type;
};
}  // namespace detail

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
