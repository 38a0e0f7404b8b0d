// Every test of KOKKOS_VERSION, and of the compiler, is in this file.
#pragma once
#include <trowel/core/spaces.hpp>

#include <algorithm>
#include <atomic>

#if KOKKOS_VERSION < 30400
#error "Trowel needs Kokkos 3.4 or later"
#endif

/// 1 while the compiler makes code for an accelerator, 0 while it makes the host's.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define TROWEL_DEVICE_PASS 1
#else
#define TROWEL_DEVICE_PASS 0
#endif

/// TROWEL_SIMD: a CPU may run the next loop's iterations in vector lanes.
/// TROWEL_UNROLL: unrolls a loop of constant length, so that the arrays it indexes stay in registers.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define TROWEL_SIMD
#else
#define TROWEL_SIMD _Pragma("omp simd")
#endif
#if TROWEL_DEVICE_PASS || defined(__clang__)
#define TROWEL_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define TROWEL_UNROLL
#else
#define TROWEL_UNROLL _Pragma("GCC unroll 16")
#endif

/// Whether a type that is reduced needs `volatile` overloads of `=`, `+=` and `join`.
#define TROWEL_VOLATILE_JOIN (KOKKOS_VERSION < 30700)

namespace trowel::detail {
/// Whether Kokkos Tools sees Kokkos's own fences, and not only Trowel's.
inline constexpr bool kokkos_reports_fences = KOKKOS_VERSION >= 30500;

/// Host memory that a queue copies to and from without blocking.
#if defined(KOKKOS_ENABLE_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#elif defined(KOKKOS_HAS_SHARED_HOST_PINNED_SPACE)
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

inline void labelled_fence(ExecutionSpace const& space, char const* label) {
#if KOKKOS_VERSION >= 30500
  space.fence(label);
#else
  std::uint64_t handle = 0;
  Kokkos::Tools::beginFence(label, 0, &handle);
  space.fence();
  Kokkos::Tools::endFence(handle);
#endif
}

/// Call it before launching a `Kernel` on a TeamPolicy. Kokkos 3.4 asks CUDA for all the shared memory of a
/// multiprocessor, which leaves almost no L1 cache. This asks for what the resident teams use, as Kokkos 4
/// does.
template <class Kernel, class Policy>
void keep_l1_cache([[maybe_unused]] Policy const& policy) {
#if defined(KOKKOS_ENABLE_CUDA) && KOKKOS_VERSION < 30500
  using Driver = Kokkos::Impl::ParallelFor<Kernel, Policy>;
  using Launch = Kokkos::Impl::CudaParallelLaunch<Driver, typename Policy::launch_bounds>;
  cudaFuncAttributes const kernel = Launch::get_cuda_func_attributes();
  cudaDeviceProp const& device = policy.space().cuda_device_prop();
  auto const round_up = [](std::size_t count, std::size_t unit) { return (count + unit - 1) / unit * unit; };

  std::size_t const threads = round_up(policy.team_size() * policy.impl_vector_length(), device.warpSize);
  std::size_t const teams =
      std::min<std::size_t>({device.maxThreadsPerMultiProcessor / threads,
                             device.regsPerMultiprocessor / (threads * round_up(kernel.numRegs, 8)),
                             static_cast<std::size_t>(device.maxBlocksPerMultiProcessor)});
  // Kokkos adds a double per thread, and two more, for reductions.
  std::size_t const team_bytes = policy.scratch_size(0) + sizeof(double) * (policy.team_size() + 2) +
                                 kernel.sharedSizeBytes + device.reservedSharedMemPerBlock;
  int const percent = static_cast<int>(std::min<std::size_t>(
      100, 100 * teams * round_up(team_bytes, 128) / device.sharedMemPerMultiprocessor + 1));

  static std::atomic<int> current = 0;
  if (current.exchange(percent) == percent) return;
  // Kokkos states its preference once, so it must come first.
  Kokkos::Impl::configure_shmem_preference<Driver, typename Policy::launch_bounds>(Launch::get_kernel_func(),
                                                                                   true);
  cudaFuncSetAttribute(Launch::get_kernel_func(), cudaFuncAttributePreferredSharedMemoryCarveout, percent);
#endif
}

/// Names a scope in a Kokkos Tools profile.
class Region {
 public:
  explicit Region(char const* label) { Kokkos::Profiling::pushRegion(label); }
  Region(Region const&) = delete;
  Region& operator=(Region const&) = delete;
  ~Region() { Kokkos::Profiling::popRegion(); }
};
}  // namespace trowel::detail
