#include <support/blocker.hpp>
#include <support/support.hpp>

#include <cstring>

namespace trowel::test {
namespace {
namespace tools = Kokkos::Tools::Experimental;

Cost seen;  // Callbacks cannot capture.

struct Counting {
  tools::EventSet saved = tools::get_callbacks();

  Counting() {
    seen = {};
    auto const launch = [](char const*, std::uint32_t, std::uint64_t*) { ++seen.launches; };
    tools::set_begin_parallel_for_callback(launch);
    tools::set_begin_parallel_reduce_callback(launch);
    tools::set_begin_parallel_scan_callback(launch);
    // On CUDA, Kokkos 4 asks for 0 bytes of level-1 scratch at every launch of teams.
    tools::set_allocate_data_callback(
        [](auto, auto, auto, std::uint64_t bytes) { seen.allocations += bytes > 0; });
    tools::set_begin_deep_copy_callback([](auto...) { ++seen.copies; });
    tools::set_begin_fence_callback([](char const* label, auto...) {
      if (!std::strstr(label, "Profile Tool Fence")) ++seen.fences;  // The counting itself causes those.
    });
  }
  Counting(Counting const&) = delete;
  Counting& operator=(Counting const&) = delete;
  ~Counting() { tools::set_callbacks(saved); }
};
}  // namespace

Cost cost_of(std::function<void()> const& call) {
  Counting const counting;
  call();
  return seen;
}

void expect_warm_call(Queue const& queue, int launches, std::function<void()> const& call) {
  call();
  Cost const cost = cost_of(call);
  if (launches >= 0) {
    EXPECT_EQ(cost.launches, launches);
  }
  EXPECT_EQ(cost.allocations, 0);
  EXPECT_EQ(cost.fences, 0);
  EXPECT_EQ(cost.copies, 0);

  // Kokkos 3.4 reports none of its fences, and no version reports a launch through constant memory.
  if (launches_are_asynchronous()) {
    Blocker const blocker(queue);
    call();
    call();
    EXPECT_TRUE(blocker.is_blocking()) << "the call waited for earlier work of its queue";
  }
  queue.fence();
}
}  // namespace trowel::test
