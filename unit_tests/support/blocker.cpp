#include <support/blocker.hpp>
#include <trowel/core/detail/launch.hpp>

#include <cstdlib>

namespace trowel::test {
struct SpinKernel {
  static constexpr char const* label = "test::spin";
  static constexpr int most_polls = 5'000'000;  // Each reads host memory, in about a microsecond.
  int const volatile* released;

  KOKKOS_FUNCTION void operator()(std::int64_t /*i*/) const {
    for (int poll = 0; poll < most_polls && *released == 0; ++poll) {
    }
  }
};

bool launches_are_asynchronous() { return detail::on_gpu && std::getenv("CUDA_LAUNCH_BLOCKING") == nullptr; }

Blocker::Blocker(Queue const& queue)
    : released_(Kokkos::view_alloc(Kokkos::WithoutInitializing, "test::released")) {
  released_() = 0;
  detail::launch(queue, 1, SpinKernel{released_.data()});
  ended_ = queue.record();
}

void Blocker::release() {
  *static_cast<int volatile*>(released_.data()) = 1;
  ended_.wait();
}
}  // namespace trowel::test
