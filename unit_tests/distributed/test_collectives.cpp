#include <distributed/ranks.hpp>
#include <trowel/distributed/detail/collectives.hpp>

#include <cmath>

namespace trowel::test {
namespace {
namespace collective = detail::distributed;
using Collectives = OnRanks;

TEST_F(Collectives, reduce_numbers) {
  EXPECT_EQ(comm.sum(rank + 1), size * (size + 1) / 2);
  EXPECT_EQ(comm.sum(2'000'000'000), std::int64_t{2'000'000'000} * size);
  EXPECT_EQ(comm.sum(std::vector{0.5, -1.0}), (std::vector{0.5 * size, -1.0 * size}));
  EXPECT_EQ(comm.min(0.5 - rank), 1.5 - size);
  EXPECT_EQ(comm.max(rank), size - 1);
  std::size_t const largest = SIZE_MAX, mine = rank == 0 ? 3 : largest;
  EXPECT_EQ(comm.min(mine), 3U);
  EXPECT_EQ(comm.max(mine), size == 1 ? 3 : largest);
  EXPECT_EQ(comm.max(rank == size - 1), true);
  EXPECT_EQ(collective::sum_before(comm, 3), 3 * rank);
  EXPECT_EQ(collective::all_gather(comm, 7 * rank).at(next), 7 * next);
}

TEST_F(Collectives, keep_a_nan_of_any_rank) {
  for (int culprit = 0; culprit < size; ++culprit) {
    double const value = rank == culprit ? std::nan("") : rank;
    EXPECT_TRUE(std::isnan(comm.min(value)));
    EXPECT_TRUE(std::isnan(comm.max(value)));
  }
}

TEST_F(Collectives, deliver_lists_of_any_length) {
  using Lists = std::map<int, std::vector<char>>;
  Lists const received = collective::deliver(comm, Lists{{next, std::vector<char>(3 + 5 * rank, 'x')}});
  EXPECT_EQ(received, (Lists{{previous, std::vector<char>(3 + 5 * previous, 'x')}}));
  EXPECT_TRUE(collective::deliver(comm, Lists{{next, {}}}).empty());
}

TEST_F(Collectives, throw_everywhere_what_one_rank_throws) {
  auto const last_fails = [&] {
    if (rank == size - 1) throw InvalidArgument("work: the last one failed");
  };
  std::string const place = size == 1 ? "work" : "work on rank " + std::to_string(size - 1);
  expect_refusal([&] { collective::all_or_none(comm, "work", last_fails); },
                 {place + ": the last one failed"});
}
}  // namespace
}  // namespace trowel::test
