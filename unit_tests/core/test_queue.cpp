#include <support/blocker.hpp>
#include <support/support.hpp>
#include <trowel/core/detail/launch.hpp>

namespace trowel::test {
/// Appends a digit to a number, which then tells the order of the launches.
struct AppendDigitKernel {
  static constexpr char const* label = "test::append_digit";
  Span<int> number;
  int digit;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { number(i) = 10 * number(i) + digit; }
};

class Queues : public testing::Test {
 protected:
  Queue first = Queue::independent(), second = Queue::independent();
  Span<int> number = to_device(first, "test::number", std::vector<int>{0});

  Queues() {
    append(first, 0);
    first.fence();
  }
  void append(Queue const& queue, int digit) const {
    detail::launch(queue, 1, AppendDigitKernel{number, digit});
  }
};

class GpuQueues : public Queues {
 protected:
  void SetUp() override {
    if (!launches_are_asynchronous()) GTEST_SKIP() << "launches end before they return";
  }
};

TEST_F(Queues, an_event_orders_two_queues) {
  append(first, 1);
  second.wait(first.record());
  append(second, 2);
  Event const last = second.record();
  last.wait();
  EXPECT_TRUE(last.done());
  EXPECT_EQ(to_host(second, number)[0], 12);
}

TEST_F(Queues, an_empty_event_is_done) {
  EXPECT_TRUE(Event().done());
  first.wait(Event());
  append(first, 1);
  EXPECT_EQ(to_host(first, number)[0], 1);
}

TEST_F(Queues, a_stream_lives_as_long_as_its_last_copy) {
  second = first;
  first = Queue();
  append(second, 1);
  append(Queue(second.space()), 2);
  EXPECT_EQ(to_host(second, number)[0], 12);
}

TEST_F(Queues, carry_bools_to_the_device_and_back) {
  std::vector<bool> const flags{true, false, false, true, true};
  Span<bool> const copy = to_device(first, "test::flags", flags);
  auto const seen = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), copy);
  EXPECT_EQ(std::vector<bool>(seen.data(), seen.data() + seen.size()), flags);
  EXPECT_EQ(to_host(first, copy), flags);
}

TEST_F(Queues, the_counters_of_a_warm_call_are_live) {
  expect_warm_call(first, 1, [&] { append(first, 0); });
  EXPECT_EQ(cost_of([&] { first.fence(); }).fences, 1);
  EXPECT_GE(cost_of([&] { allocate<int>(first, "test::allocated", 3); }).allocations, 1);
  EXPECT_EQ(cost_of([&] { to_host(first, number); }).copies, 1);
}

TEST_F(GpuQueues, a_call_returns_before_its_work_is_done) {
  Blocker blocker(first);
  append(first, 1);
  Event const appended = first.record();
  EXPECT_FALSE(appended.done());
  blocker.release();
  EXPECT_EQ(to_host(first, number)[0], 1);
}

TEST_F(GpuQueues, independent_queues_overlap_each_other_and_the_default_one) {
  for (Queue const& busy : {first, Queue()}) {
    Blocker const blocker(busy);
    append(second, 1);
    second.fence();
    EXPECT_TRUE(blocker.is_blocking());
  }
  EXPECT_EQ(to_host(second, number)[0], 11);
}

TEST_F(GpuQueues, waiting_for_an_event_holds_the_queue_and_not_the_host) {
  Blocker blocker(first);
  append(first, 1);
  second.wait(first.record());
  append(second, 2);
  EXPECT_FALSE(second.record().done());
  EXPECT_TRUE(blocker.is_blocking());
  blocker.release();
  EXPECT_EQ(to_host(second, number)[0], 12);
}
}  // namespace trowel::test
