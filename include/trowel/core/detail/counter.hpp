#pragma once
#include <trowel/core/spaces.hpp>

#include <cstdint>

namespace trowel::detail {
/// Raises a counter that all threads share by one, and returns its old value.
///
/// On CUDA, Kokkos has the hardware's 64-bit addition for one integer type only: `unsigned long long` in 3.4,
/// and `unsigned long` in 4 and 5. The other takes a compare-and-swap loop, whose time grows with the square
/// of the threads that meet in it.
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t take_number(std::uint64_t* counter) {
#ifdef __CUDA_ARCH__
  return atomicAdd(reinterpret_cast<unsigned long long*>(counter), 1ULL);
#else
  return Kokkos::atomic_fetch_add(counter, std::uint64_t{1});
#endif
}
}  // namespace trowel::detail
