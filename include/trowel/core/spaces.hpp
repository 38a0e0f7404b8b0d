#pragma once
#include <Kokkos_Core.hpp>

namespace trowel {
/// Where every kernel of this build runs; Kokkos's own options choose it.
using ExecutionSpace = Kokkos::DefaultExecutionSpace;
using MemorySpace = ExecutionSpace::memory_space;

/// A contiguous array in the memory that kernels read.
template <class T>
using Span = Kokkos::View<T*>;

/// "cuda", "openmp", "serial", or another execution space's name in lower case.
std::string backend_name();

namespace detail {
/// Whether kernels run on an accelerator. Traits choose tile shapes and loop orders by it.
inline constexpr bool on_gpu = !Kokkos::SpaceAccessibility<ExecutionSpace, Kokkos::HostSpace>::accessible;

template <class View>
inline constexpr bool is_reachable =
    Kokkos::SpaceAccessibility<ExecutionSpace, typename View::memory_space>::accessible;
}  // namespace detail
}  // namespace trowel
