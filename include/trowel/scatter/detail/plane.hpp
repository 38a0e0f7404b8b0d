// What the loop orders of a GPU and of a CPU share.
//
// In both, each scalar of a target is written by one worker, which combines its pairs in their order. That
// gives the same bits however the work is shared.
#pragma once
#include <trowel/scatter/detail/batch.hpp>

namespace trowel::detail::scatter {
struct Insert {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(T const& /*old*/, T const& value) const {
    return value;
  }
};

/// One plane of a route, with its scalar type and the way to combine.
template <class T, class Operation>
struct Plane {
  static constexpr bool inserts = std::is_same_v<Operation, Insert>;
  Pairs pairs;
  char const* source;
  char* destination;
  std::int64_t source_stride, destination_stride;
  int width, lead;
  Operation combine;

  KOKKOS_FORCEINLINE_FUNCTION T const* values(std::int64_t index) const {
    return reinterpret_cast<T const*>(source + index * source_stride);
  }
  KOKKOS_FORCEINLINE_FUNCTION T* targets(std::int64_t index) const {
    return reinterpret_cast<T*>(destination + index * destination_stride);
  }

  /// Combines one scalar of a group that has a start.
  KOKKOS_FORCEINLINE_FUNCTION void move_group(std::int64_t row, std::int64_t begin, std::int64_t end,
                                              int scalar) const {
    bool const is_partial = pairs.form == Form::partial;
    T& target = targets(is_partial ? row : pairs.targets(row))[scalar];
    auto const value = [&](std::int64_t pair) -> T const& { return values(pairs.sources(pair))[scalar]; };
    if constexpr (inserts) {
      target = value(end - 1);
    } else {
      T result = is_partial ? value(begin++) : target;
      // Several loads at once, so that they are in flight together.
      for (; begin + ScatterShape::unroll <= end; begin += ScatterShape::unroll) {
        T loaded[ScatterShape::unroll];
        TROWEL_UNROLL
        for (int i = 0; i < ScatterShape::unroll; ++i) loaded[i] = value(begin + i);
        TROWEL_UNROLL
        for (int i = 0; i < ScatterShape::unroll; ++i) result = combine(result, loaded[i]);
      }
      for (; begin < end; ++begin) result = combine(result, value(begin));
      target = result;
    }
  }
};
}  // namespace trowel::detail::scatter
