// Every kernel starts here, so that policies and block sizes are chosen in one place.
//
// A kernel is a functor with a `static constexpr char const* label`. The overloads that take a label serve
// the caller's own functors.
#pragma once
#include <trowel/core/detail/kokkos_compat.hpp>
#include <trowel/core/queue.hpp>

#include <cstdint>
#include <utility>

namespace trowel::detail {
using Team = Kokkos::TeamPolicy<ExecutionSpace>::member_type;

/// Threads to a GPU block, where a kernel has no shape of its own.
inline constexpr int block_size = 256;

inline constexpr std::size_t scratch_alignment = 16;

/// The scratch that a team can have on every back end and version of Kokkos.
inline constexpr std::size_t max_scratch_bytes = (on_gpu ? 39 : 32) * 1024 - scratch_alignment;

/// What fits the 4 KiB of a kernel's arguments beside Kokkos's policy.
inline constexpr std::size_t max_kernel_bytes = 3712;

/// Passes a functor as a kernel argument. Through constant memory, as Kokkos would above 512 bytes, a launch
/// blocks the host until the last such kernel has ended.
using AsArgument = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;

using FlatPolicy = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>, AsArgument>;

template <class Integer>
KOKKOS_FUNCTION constexpr Integer ceil_div(Integer count, std::common_type_t<Integer> divisor) {
  return (count + divisor - 1) / divisor;
}

/// `threads` and `lanes` are those of a GPU. On a CPU a team is one thread, which runs all nested ranges.
struct TeamShape {
  std::int64_t teams;
  int threads = block_size;
  int lanes = 1;  ///< a power of two, up to 32
  std::size_t scratch_bytes = 0;
};

/// The team's `TeamShape::scratch_bytes`, aligned to `scratch_alignment`. Call it once per team.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* team_scratch(Team const& team, std::size_t bytes) {
  void* const scratch = team.team_scratch(0).get_shmem_aligned(bytes, scratch_alignment);
#ifdef __CUDA_ARCH__
  __builtin_assume(
      __isShared(scratch));  // Or every access takes a 64-bit address, and may alias global memory.
#endif
  return static_cast<T*>(scratch);
}

/// Caps the registers so that `Teams` fit a multiprocessor. It names their threads in as few blocks as can
/// hold them, since Kokkos refuses a launch if the scratch of all the named blocks does not fit too.
template <int Threads, int Teams, int Resident = Teams* ceil_div(Threads, 32) * 32,
          int Blocks = ceil_div(Resident, 1024)>
using RegisterCap = Kokkos::LaunchBounds<(Blocks > 0 ? Resident / Blocks : Threads), Blocks>;

/// The scratch of a team where that takes two blocks, for more than 1024 threads: a multiprocessor may have
/// only 64 KiB.
inline constexpr std::size_t max_crowded_scratch_bytes = std::size_t{30} * 1024;

/// Calls `kernel(team)` for each team, of at most `MaxThreads` threads times lanes. A GPU compiles it
/// with few enough registers for `MinResidentTeams` to a multiprocessor.
template <int MaxThreads = block_size, int MinResidentTeams = 0, class Kernel>
void launch_teams(Queue const& queue, char const* label, TeamShape const& shape, Kernel const& kernel) {
  static_assert(sizeof(Kernel) <= max_kernel_bytes, "the functor is too large for a kernel's arguments");
  if (shape.teams == 0) return;
  Kokkos::TeamPolicy<ExecutionSpace, RegisterCap<MaxThreads, MinResidentTeams>, AsArgument> policy(
      queue.space(), static_cast<int>(shape.teams), on_gpu ? shape.threads : 1, on_gpu ? shape.lanes : 1);
  if (shape.scratch_bytes > 0)
    policy.set_scratch_size(0, Kokkos::PerTeam(shape.scratch_bytes + scratch_alignment));
  keep_l1_cache<Kernel>(policy);
  Kokkos::parallel_for(label, policy, kernel);
}

template <int MaxThreads = block_size, int MinResidentTeams = 0, class Kernel>
void launch_teams(Queue const& queue, TeamShape const& shape, Kernel const& kernel) {
  launch_teams<MaxThreads, MinResidentTeams>(queue, Kernel::label, shape, kernel);
}

template <class Kernel>
struct FirstIndexKernel {
  Kernel kernel;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t i, std::int64_t /*zero*/) const { kernel(i); }
};

/// Calls `kernel(i)` for each i in [0, count). Neighbouring GPU threads get neighbouring i; a CPU thread gets
/// one contiguous range.
template <class Kernel>
void launch(Queue const& queue, char const* label, std::int64_t count, Kernel const& kernel) {
  static_assert(sizeof(Kernel) <= max_kernel_bytes, "the functor is too large for a kernel's arguments");
  if (count == 0) return;
  if constexpr (on_gpu) {
    // Tiles fix the block size. In Kokkos 3.4 a RangePolicy picks blocks too small to saturate memory.
    using Tiles =
        Kokkos::MDRangePolicy<ExecutionSpace, Kokkos::Rank<2, Kokkos::Iterate::Left, Kokkos::Iterate::Left>,
                              Kokkos::IndexType<std::int64_t>, Kokkos::LaunchBounds<block_size>, AsArgument>;
    Kokkos::parallel_for(label, Tiles(queue.space(), {0, 0}, {count, std::int64_t{1}}, {block_size, 1}),
                         FirstIndexKernel<Kernel>{kernel});
  } else {
    Kokkos::parallel_for(label, FlatPolicy(queue.space(), 0, count), kernel);
  }
}

template <class Kernel>
void launch(Queue const& queue, std::int64_t count, Kernel const& kernel) {
  launch(queue, Kernel::label, count, kernel);
}

/// Kokkos::parallel_reduce of `kernel(i, partial)`. Waits for the queue if `result` is a scalar.
template <class Kernel, class Result>
void launch_reduce(Queue const& queue, char const* label, std::int64_t count, Kernel const& kernel,
                   Result&& result) {
  Kokkos::parallel_reduce(label, FlatPolicy(queue.space(), 0, count), kernel, std::forward<Result>(result));
}

template <class Kernel, class Result>
void launch_reduce(Queue const& queue, std::int64_t count, Kernel const& kernel, Result&& result) {
  launch_reduce(queue, Kernel::label, count, kernel, std::forward<Result>(result));
}

/// Kokkos::parallel_scan of `kernel(i, partial, is_final)`. It does not wait: the last i stores the total.
template <class Kernel>
void launch_scan(Queue const& queue, std::int64_t count, Kernel const& kernel) {
  if (count > 0) Kokkos::parallel_scan(Kernel::label, FlatPolicy(queue.space(), 0, count), kernel);
}
}  // namespace trowel::detail
