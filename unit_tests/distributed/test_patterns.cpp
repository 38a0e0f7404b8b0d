// Which entries move between ranks, and which plans are refused.
#include <distributed/ranks.hpp>

namespace trowel::test {
namespace {
using Reals = std::vector<double>;
using DistributedPattern = OnRanks;

/// An array that is cut into one part for each rank. Some parts are empty.
struct Partition {
  List starts{0};

  Partition(reference::Random& random, int ranks) {
    int const never_empty = random.below(ranks);
    for (int r = 0; r < ranks; ++r)
      starts.push_back(starts.back() + (r != never_empty && random.below(3) == 0 ? 0 : 1 + random.below(60)));
  }
  int total() const { return starts.back(); }
  int owned(int rank) const { return starts[rank + 1] - starts[rank]; }
  Reals part(Reals const& whole, int rank) const {
    return {whole.begin() + starts[rank], whole.begin() + starts[rank + 1]};
  }

  DistributedSet set(int rank, List const& globals, bool by_rank) const {
    if (!by_rank) return DistributedSet::global(owned(rank), upload(globals));
    List ranks, indices;
    for (int global : globals) {
      ranks.push_back(
          static_cast<int>(std::upper_bound(starts.begin(), starts.end(), global) - starts.begin()) - 1);
      indices.push_back(global - starts[ranks.back()]);
    }
    return DistributedSet::on_ranks(owned(rank), ranks, upload(indices));
  }
};

TEST_F(DistributedPattern, random_pairs_match_the_sequential_model_bit_for_bit) {
  for (int seed = 0; seed < 16; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    reference::Random random(seed);
    bool const in_place = seed % 4 == 3;
    Partition const a(random, size), b = in_place ? a : Partition(random, size);
    List from, to, own_from, own_to;
    std::ptrdiff_t own_first = 0;
    for (int r = 0; r < size; ++r) {
      // No target has more than 128 pairs, so sums are those of the sequential loop.
      int const count = random.below(4) == 0 ? 0 : random.below(32);
      List const sources = random.indices(count, a.total()), targets = random.indices(count, b.total());
      if (r == rank) std::tie(own_from, own_to, own_first) = std::tuple(sources, targets, from.size());
      from.insert(from.end(), sources.begin(), sources.end());
      to.insert(to.end(), targets.begin(), targets.end());
    }
    DistributedSet const from_set = a.set(rank, own_from, seed % 2 == 1),
                         to_set = b.set(rank, own_to, (seed + rank) % 3 == 1);
    DistributedScatter plan(queue, comm, from_set, to_set);
    Reals const x = random.reals(a.total()), y = in_place ? x : random.reals(b.total());
    for (Combine combine : every_combine) {
      auto const x_result = upload(a.part(x, rank)), y_result = upload(b.part(y, rank));
      plan.forward(queue, in_place ? y_result : upload(a.part(x, rank)), y_result, combine);
      plan.reverse(queue, in_place ? x_result : upload(b.part(y, rank)), x_result, combine);
      EXPECT_EQ(download(y_result), b.part(expected_scatter(from, to, x, y, combine), rank));
      EXPECT_EQ(download(x_result), a.part(expected_scatter(to, from, y, x, combine), rank));
    }

    auto const sums = upload(b.part(y, rank)), fetched = upload(Reals(own_to.size()));
    DistributedFetchAndAdd(queue, comm, from_set, to_set).run(queue, upload(a.part(x, rank)), sums, fetched);
    Reals running = y, before;
    for (std::size_t i = 0; i < to.size(); ++i)
      before.push_back(std::exchange(running[to[i]], running[to[i]] + x[from[i]]));
    EXPECT_EQ(download(sums), b.part(running, rank));
    EXPECT_EQ(download(fetched),
              Reals(before.begin() + own_first, before.begin() + own_first + own_to.size()));
  }
}

TEST_F(DistributedPattern, arrays_of_several_types_travel_together_to_several_ranks) {
  using Rows = Kokkos::View<double**, Kokkos::LayoutRight>;
  constexpr int owned = 41, width = 3;
  int const total = owned * size;
  auto const part = [&](auto const& whole) {
    auto const each = static_cast<std::ptrdiff_t>(whole.size()) / size;
    return std::vector(whole.begin() + rank * each, whole.begin() + (rank + 1) * each);
  };
  reference::Random random(20);
  // Targets that repeat, so that ranks keep values for themselves, and then targets that do not.
  for (List const& to :
       {random.indices(2 * total, total), shuffled(random, spelled_out(Stride(0, 1, total)))}) {
    List const from = random.indices(to.size(), total);
    DistributedScatter plan(queue, comm, DistributedSet::global(owned, part(from)),
                            DistributedSet::global(owned, part(to)));
    auto const kinds = whole_numbers<int>(random, total);
    Reals const rows = random.reals(total * width), a = random.reals(total), b = random.reals(total);
    for (Combine combine : every_combine) {
      auto const new_kinds = upload(part(kinds));
      auto const new_rows = upload(part(rows)), new_a = upload(part(a)), new_b = upload(part(b));
      Rows const matrix(new_rows.data(), owned, width);
      plan.forward(queue, {{new_kinds, new_kinds}, {matrix, matrix}, {new_a, new_b}, {new_b, new_a}},
                   combine);
      EXPECT_EQ(download(new_kinds), part(expected_scatter(from, to, kinds, kinds, combine)));
      EXPECT_EQ(download(new_rows), part(expected_scatter(from, to, rows, rows, combine, width)));
      EXPECT_EQ(download(new_a), part(expected_scatter(from, to, b, a, combine)));
      EXPECT_EQ(download(new_b), part(expected_scatter(from, to, a, b, combine)));
    }
  }
}

TEST_F(DistributedPattern, a_busy_target_gets_the_bits_of_one_device) {
  int const each = 700;
  Reals const x = reference::Random(1).reals(each * size);
  auto const together = upload<double>({0.5}), apart = upload<double>({0.5});
  ScatterPlan(queue, IndexSet(x.size()), IndexSet(1, Stride(0, 0, each * size)))
      .forward(queue, upload(x), together, Combine::add);
  DistributedScatter(queue, comm, IndexSet(each), DistributedSet::global(1, Stride(size - 1, 0, each)))
      .forward(queue, upload(Reals(x.begin() + rank * each, x.begin() + (rank + 1) * each)), apart,
               Combine::add);
  EXPECT_EQ(download(apart), rank == size - 1 ? download(together) : Reals{0.5});
}

// The figures of the next five tests are those of PETSc's tests ex14, ex23 and ex13 of Vec, and ex1 and ex22
// of PetscSF (BSD-2-Clause).
TEST_F(DistributedPattern, petscs_overlapping_sums) {
  if (size != 2) GTEST_SKIP();
  auto const y = upload(Reals(5, 0));
  DistributedScatter(queue, comm, IndexSet(10, Stride(0, 1, 5)),
                     DistributedSet::global(5, Stride(rank, 1, 5)))
      .forward(queue, upload(Reals(10, rank + 1)), y, Combine::add);
  EXPECT_EQ(download(y), (rank == 0 ? Reals{1, 3, 3, 3, 3} : Reals{2, 0, 0, 0, 0}));
}

TEST_F(DistributedPattern, petscs_blocks_with_uneven_ownership) {
  if (size != 2) GTEST_SKIP();
  Reals const x = rank == 0 ? Reals{0, 1, 2, 3, 4, 5, 6, 7} : Reals{8, 9, 10, 11};
  auto const y = upload(Reals(8, -1));
  DistributedScatter(queue, comm, DistributedSet::global_blocks(x.size(), 4, List{rank, 2}), IndexSet(8))
      .forward(queue, upload(x), y);
  EXPECT_EQ(download(y), (rank == 0 ? Reals{0, 1, 2, 3, 8, 9, 10, 11} : Reals{4, 5, 6, 7, 8, 9, 10, 11}));
}

TEST_F(DistributedPattern, petscs_pairs_listed_by_a_third_rank) {
  if (size != 4) GTEST_SKIP();
  List const from[] = {{2, 3}, {4, 5}, {6, 7}, {0, 1}}, to[] = {{4, 5}, {6, 7}, {0, 1}, {2, 3}};
  List const expected[] = {{6, 7}, {0, 1}, {2, 3}, {4, 5}};
  auto const y = upload(List(2, -1));
  DistributedScatter(queue, comm, DistributedSet::global(2, from[rank]), DistributedSet::global(2, to[rank]))
      .forward(queue, upload(List{2 * rank, 2 * rank + 1}), y);
  EXPECT_EQ(download(y), expected[rank]);
}

TEST_F(DistributedPattern, petscs_reduction_onto_a_root_of_degree_three) {
  if (size != 4) GTEST_SKIP();
  List const roots[] = {{100, 101, 102}, {200, 201}, {300, 301}, {400, 401}};
  List const leaves[] = {{1000, 1010}, {2000, 2010, 2020}, {3000, 3010, 3020}, {4000, 4010, 4020}};
  List const from[] = {{8, 3}, {1, 5, 2}, {4, 7, 2}, {6, 0, 2}};
  List const expected[] = {{4110, 2101, 9162}, {1210, 3201}, {2310, 4301}, {3410, 1401}};
  auto const x = upload(roots[rank]);
  DistributedScatter(queue, comm, DistributedSet::global(x.size(), from[rank]), IndexSet(leaves[rank].size()))
      .reverse(queue, upload(leaves[rank]), x, Combine::add);
  EXPECT_EQ(download(x), expected[rank]);
}

TEST_F(DistributedPattern, petscs_fetch_and_add) {
  int const each = 12 / size;
  if (each * size != 12) GTEST_SKIP();
  auto const part = [&](List const& whole) {
    return List(whole.begin() + rank * each, whole.begin() + (rank + 1) * each);
  };
  auto const roots = upload(List(each, 2)), fetched = upload(List(each, -1));
  DistributedFetchAndAdd(queue, comm, IndexSet(each),
                         DistributedSet::global(each, part({0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2})))
      .run(queue, upload(List(each, 1)), roots, fetched);
  EXPECT_EQ(download(roots), part({6, 6, 6, 2, 2, 2, 2, 2, 2, 2, 2, 2}));
  EXPECT_EQ(download(fetched), part({2, 3, 4, 5, 2, 3, 4, 5, 2, 3, 4, 5}));
}

TEST_F(DistributedPattern, ghosts_are_updated_and_accumulated) {
  auto plan = DistributedScatter::for_ghosts(queue, comm, 3, List{3 * previous + 2, 3 * next});
  auto const x = upload(List{10 * rank, 10 * rank + 1, 10 * rank + 2, -1, -1});
  plan.forward(queue, x, x);
  EXPECT_EQ(download(x), (List{10 * rank, 10 * rank + 1, 10 * rank + 2, 10 * previous + 2, 10 * next}));
  plan.reverse(queue, x, x, Combine::add);
  EXPECT_EQ(download(x), (List{20 * rank, 10 * rank + 1, 20 * rank + 4, 10 * previous + 2, 10 * next}));
}

TEST_F(DistributedPattern, to_all_and_to_zero_keep_the_global_order) {
  int const total = size * (size - 1) / 2;
  List const own = spelled_out(Stride(rank * (rank - 1) / 2, 1, rank)),
             whole = spelled_out(Stride(0, 1, total));
  for (bool to_all : {true, false}) {
    auto plan = to_all ? DistributedScatter::to_all(queue, comm, rank)
                       : DistributedScatter::to_zero(queue, comm, rank);
    auto const x = upload(own), y = upload(List(plan.to_extent(), -1));
    plan.forward(queue, x, y);
    EXPECT_EQ(download(y), to_all || rank == 0 ? whole : List{});
    plan.reverse(queue, y, x, Combine::add);
    int const copies = 1 + (to_all ? size : 1);
    EXPECT_EQ(download(x), spelled_out(Stride(copies * (rank * (rank - 1) / 2), copies, rank)));
  }
}

TEST_F(DistributedPattern, global_indices_may_pass_32_bits) {
  // Only the first entries of the long array are touched, so only they exist.
  std::int64_t const owned = std::int64_t{5} << 30;
  auto const head = upload(List{-1, 100 + rank}), y = upload(List{0});
  DistributedScatter(queue, comm, DistributedSet::global(owned, std::vector{next * owned + 1}), IndexSet(1))
      .forward(queue, Span<int const>(head.data(), owned), y);
  EXPECT_EQ(download(y), List{100 + next});
}

TEST_F(DistributedPattern, one_ranks_bad_set_is_refused_on_all) {
  std::string const last = "rank " + std::to_string(size - 1);
  auto const refused = [&](DistributedSet const& bad, std::initializer_list<std::string> parts) {
    expect_refusal(
        [&] {
          DistributedScatter(queue, comm, IndexSet(2),
                             rank == size - 1 ? bad : DistributedSet::global(5, List{0, 1}));
        },
        parts);
  };
  refused(DistributedSet::global(5, List{0, 5 * size}),
          {last, "`to`", "index " + std::to_string(5 * size), "position 1"});
  refused(DistributedSet::global(5, List{-1, 0}), {last, "index -1", "position 0"});
  refused(DistributedSet::global(5, Stride(1, std::numeric_limits<std::int64_t>::max(), 2)),
          {last, "position 1"});
  refused(DistributedSet::global(5, Stride(0, 0, std::int64_t{1} << 40)), {last, "1099511627776 indices"});
  refused(DistributedSet::global(5, List{0}), {last, "has 2 indices", "has 1"});
  refused(DistributedSet::global(~std::size_t{0}, List{0, 1}), {last, "limit"});
  refused(DistributedSet::global_blocks(5, 0, List{0}), {last, "block size 0"});
  refused(IndexSet(5, List{0, 5}), {last, "index 5"});
  refused(DistributedSet::on_ranks(5, List{0, size}, List{0, 0}), {"the rank " + std::to_string(size)});
  refused(DistributedSet::on_ranks(5, List{0}, List{0, 0}), {last, "1 ranks and 2 indices"});
  refused(DistributedSet::on_ranks(5, List{0, 0}, List{4, 7}),
          {"on rank 0", "of " + last, "index 7", "position 1"});
}
}  // namespace
}  // namespace trowel::test
