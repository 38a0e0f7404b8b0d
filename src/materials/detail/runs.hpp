// Little changes in an update, so a CPU thread finds long runs of cells or slots and treats each as one.
#pragma once
#include <trowel/core/detail/kokkos_compat.hpp>

#include <cstdint>

namespace trowel::detail {
/// As many items as a CPU tests at once, in its vector lanes.
inline constexpr int run_step = 32;

template <class Test>
KOKKOS_FORCEINLINE_FUNCTION bool holds_for_a_step(std::int64_t first, Test const& holds) {
  int failures = 0;
  for (int k = 0; k < run_step; ++k) failures += !holds(first + k);
  return failures == 0;
}

/// The first i in (first, end) for which `continues(i)` is false, or `end`. A GPU's runs have one item.
template <class Test>
KOKKOS_FORCEINLINE_FUNCTION std::int64_t end_of_run(std::int64_t first, std::int64_t end,
                                                    Test const& continues) {
  std::int64_t i = first + 1;
  if constexpr (!on_gpu) {
    while (i + run_step <= end && holds_for_a_step(i, continues)) i += run_step;
    while (i < end && continues(i)) ++i;
  }
  return i;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void copy_shifted(T const* from, T* to, int count, std::common_type_t<T> shift) {
  for (int i = 0; i < count; ++i) to[i] = static_cast<T>(from[i] + shift);
}

KOKKOS_FORCEINLINE_FUNCTION void count_up(int first, int* to, int count) {
  for (int i = 0; i < count; ++i) to[i] = first + i;
}
}  // namespace trowel::detail
