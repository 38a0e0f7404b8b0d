#pragma once
#include <trowel/core/detail/kokkos_compat.hpp>
#include <trowel/core/queue.hpp>

namespace trowel::test {
/// Whether launches return before they end: on a GPU, unless CUDA_LAUNCH_BLOCKING is set, as for a debugger.
bool launches_are_asynchronous();

/// Occupies a GPU's queue with a kernel that runs until it is released, so that tests of order need no
/// timing. The kernel gives up after some seconds: a call that wrongly waits for it fails its test and does
/// not hang. CUDA waits for running kernels when it first loads another, so launch each kernel once
/// beforehand.
class Blocker {
 public:
  explicit Blocker(Queue const& queue);
  Blocker(Blocker const&) = delete;
  Blocker& operator=(Blocker const&) = delete;
  ~Blocker() { release(); }

  bool is_blocking() const { return !ended_.done(); }
  void release();

 private:
  Kokkos::View<int, detail::PinnedSpace> released_;
  Event ended_;
};
}  // namespace trowel::test
