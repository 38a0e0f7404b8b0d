#include <support/support.hpp>
#include <trowel/core/detail/launch.hpp>

namespace trowel::test {
struct CountVisitsKernel {
  static constexpr char const* label = "test::count_visits";
  Span<int> visits;
  char ballast[3000] = {};  // Far past the size at which Kokkos would turn to constant memory.

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { visits(i) += 1 + ballast[0]; }
};

struct PrefixSumKernel {
  static constexpr char const* label = "test::prefix_sum";
  Span<std::int64_t> sums;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& sum, bool is_final) const {
    sum += i;
    if (is_final) sums(i) = sum;
  }
};

struct SumKernel {
  static constexpr char const* label = "test::sum";
  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& sum) const { sum += i; }
};

/// Reverses each team's values through all the scratch that a team may have.
struct ReverseKernel {
  static constexpr char const* label = "test::reverse";
  static constexpr int length = detail::max_scratch_bytes / sizeof(double);
  Span<double> values;

  KOKKOS_FUNCTION void operator()(detail::Team const& team) const {
    auto* const scratch = detail::team_scratch<double>(team, detail::max_scratch_bytes);
    int const first = team.league_rank() * length;
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, +length),
                         [&](int i) { scratch[i] = values(first + i); });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, +length),
                         [&](int i) { values(first + i) = scratch[length - 1 - i]; });
  }
};

TEST(Launch, visits_each_index_once_and_no_other) {
  Queue const queue;
  for (int count : {0, 1, 255, 257, 1'000'003}) {
    std::vector<int> expected(count + 300);
    auto const visits = to_device(queue, "test::visits", expected);
    detail::launch(queue, count, CountVisitsKernel{visits});
    std::fill_n(expected.begin(), count, 1);
    EXPECT_TRUE(to_host(queue, visits) == expected) << count;
  }
}

TEST(Launch, a_large_functor_does_not_block_the_host) {
  Queue const queue;
  auto const visits = to_device(queue, "test::visits", std::vector<int>(5));
  expect_warm_call(queue, 1, [&] { detail::launch(queue, 5, CountVisitsKernel{visits}); });
}

TEST(Launch, reduces_and_scans_in_64_bits) {
  Queue const queue = Queue::independent();
  for (std::int64_t count : {0, 1, 100'001}) {
    std::int64_t total = -1;
    detail::launch_reduce(queue, count, SumKernel{}, total);
    EXPECT_EQ(total, count * (count - 1) / 2);

    auto const sums = allocate<std::int64_t>(queue, "test::sums", count);
    detail::launch_scan(queue, count, PrefixSumKernel{sums});
    auto const found = to_host(queue, sums);
    for (std::int64_t i = 0; i < count; ++i) ASSERT_EQ(found[i], i * (i + 1) / 2);
  }
}

TEST(Launch, a_team_gets_the_promised_scratch) {
  Queue const queue;
  int const teams = 7, length = ReverseKernel::length;
  auto expected = reference::Random(1).reals(teams * length);
  auto const values = to_device(queue, "test::values", expected);
  auto const expect_reversed = [&] {
    for (int team = 0; team < teams; ++team) {
      std::reverse(expected.begin() + team * length, expected.begin() + (team + 1) * length);
    }
    EXPECT_TRUE(to_host(queue, values) == expected);
  };
  detail::launch_teams(queue, {teams, 8, 32, detail::max_scratch_bytes}, ReverseKernel{values});
  expect_reversed();
  // No GPU has that much scratch for each of eight teams.
  detail::launch_teams<128, 8>(queue, {teams, 4, 32, detail::max_scratch_bytes}, ReverseKernel{values});
  expect_reversed();
}
}  // namespace trowel::test
