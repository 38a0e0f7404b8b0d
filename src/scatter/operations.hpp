#pragma once
#include <trowel/scatter/detail/kernel.hpp>

namespace trowel::detail::scatter {
struct Add {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(T old, T value) const {
    if constexpr (std::is_integral_v<T>) {
      using Unsigned = std::make_unsigned_t<T>;
      return static_cast<T>(static_cast<Unsigned>(old) + static_cast<Unsigned>(value));
    } else {
      return old + value;
    }
  }
};

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_not_a_number([[maybe_unused]] T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return math::isnan(value);
  } else {
    return false;
  }
}

// An old NaN stays, since it fails every comparison.
struct Max {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(T old, T value) const {
    return old < value || is_not_a_number(value) ? value : old;
  }
};

struct Min {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(T old, T value) const {
    return value < old || is_not_a_number(value) ? value : old;
  }
};
}  // namespace trowel::detail::scatter
