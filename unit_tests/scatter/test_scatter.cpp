// Which entries a plan moves, what it refuses, and what a call costs.
#include <scatter/cases.hpp>

namespace trowel::test {
namespace {
TEST(Scatter, random_lists_match_the_reference) {
  reference::Random random(1);
  for (int count : {0, 1, 2, 7, 1001, 40'003}) {
    // From hardly any duplicates to groups of two levels.
    for (int extent : {1, 3, count / 120 + 1, count / 8 + 1, count + 1, 5 * count + 1}) {
      SCOPED_TRACE(std::to_string(count) + " pairs into " + std::to_string(extent));
      expect_lists(count + 2, random.indices(count, count + 2), extent, random.indices(count, extent));
    }
  }
}

TEST(Scatter, permutations_and_mixed_group_lengths_match_the_reference) {
  reference::Random random(2);
  List const all = spelled_out(Stride(0, 1, 5000));
  expect_lists(5000, shuffled(random, all), 5000, shuffled(random, all));
  List to = random.indices(3000, 4000);
  for (int length : {127, 128, 129, 256, 257, 128 * 128, 128 * 128 + 1})
    to.insert(to.end(), length, 4000 + length % 997);
  expect_lists(900, random.indices(to.size(), 900), 5000, shuffled(random, to));
}

TEST(Scatter, strides_work_on_either_side_and_store_nothing) {
  Queue const queue;
  reference::Random random(3);
  for (int count : {0, 1, 5, 1537}) {
    std::size_t const extent = 3 * count + 9;
    List const list = random.indices(count, static_cast<int>(extent));
    Stride const strides[] = {Stride(4, 1, count), Stride(2, 3, count), Stride(2 * count + 1, -2, count),
                              Stride(7, 0, count)};
    for (Stride const& from : strides) {
      for (Stride const& to : strides) {
        ScatterPlan plan(queue, IndexSet(extent, from), IndexSet(extent, to));
        expect_pairs(plan, extent, spelled_out(from), extent, spelled_out(to));
        EXPECT_EQ(plan.index_bytes(), 0U);
      }
      ScatterPlan onto_list(queue, IndexSet(extent, from), IndexSet(extent, list));
      expect_pairs(onto_list, extent, spelled_out(from), extent, list);
      ScatterPlan from_list(queue, IndexSet(extent, list), IndexSet(extent, from));
      expect_pairs(from_list, extent, list, extent, spelled_out(from));
    }
  }
}

TEST(Scatter, three_indices_in_braces_are_a_list) {
  ScatterPlan plan(Queue(), IndexSet(5, {0, 1, 3}), IndexSet::blocked(6, 3, {1}));
  expect_pairs(plan, 5, {0, 1, 3}, 6, {3, 4, 5});
}

TEST(Scatter, columns_of_one_matrix_do_not_overlap) {
  Queue const queue;
  auto const matrix = upload(List{1, 0, 0, 2, 0, 0});
  auto const column = [&](int c) {
    return Kokkos::View<int*, Kokkos::LayoutStride>(matrix.data() + c, Kokkos::LayoutStride(2, 3));
  };
  ScatterPlan plan(queue, IndexSet(2), IndexSet(2, {1, 0}));
  expect_warm_call(queue, 1, [&] { plan.forward(queue, {{column(0), column(1)}, {column(0), column(2)}}); });
  EXPECT_EQ(download(matrix), (List{1, 2, 2, 2, 1, 1}));
}

TEST(Scatter, a_stride_is_found_in_a_list) {
  List from = spelled_out(Stride(2999, -3, 1000));
  List const to = spelled_out(Stride(5, 1, 1000));
  ScatterPlan plan(Queue(), IndexSet(3000, from), IndexSet(1005, to));
  expect_pairs(plan, 3000, from, 1005, to);
  EXPECT_EQ(plan.index_bytes(), 0U);
  ++from[500];
  expect_lists(3000, from, 1005, to);
}

TEST(Scatter, runs_are_found_in_a_list) {
  reference::Random random(10);
  for (int longest : {3, 60, 3000}) {
    // Each run has a stretch of the destination to itself. Some are single pairs, and some touch the next.
    List from, to;
    int extent = 0;
    for (int run = 0; run < 40; ++run) {
      int const length = run % 5 == 0 ? 1 : 1 + random.below(longest), step = 1 + random.below(2);
      List const sources = spelled_out(Stride(6000 + random.below(9), random.below(4) - 2, length));
      List const targets = spelled_out(run % 3 == 0 ? Stride(extent + (length - 1) * step, -step, length)
                                                    : Stride(extent, step, length));
      from.insert(from.end(), sources.begin(), sources.end());
      to.insert(to.end(), targets.begin(), targets.end());
      extent += length * step + random.below(2);
    }
    expect_lists(9010, from, extent, to);
    if (longest < 3000) continue;
    EXPECT_LT(ScatterPlan(Queue(), IndexSet(9010, from), IndexSet(extent, to)).index_bytes(),
              from.size() / 4);

    // In another order the runs are still found, and only the order is stored.
    reference::Random same(random);
    from = shuffled(random, from);
    to = shuffled(same, to);
    expect_lists(9010, from, extent, to);
    EXPECT_LT(ScatterPlan(Queue(), IndexSet(9010, from), IndexSet(extent, to)).index_bytes(),
              5 * from.size());
  }
}

TEST(Scatter, blocks_pair_with_every_kind_of_set) {
  Queue const queue;
  reference::Random random(4);
  List const sixes = random.indices(600, 3), fours = random.indices(900, 700),
             ones = random.indices(3600, 2801);
  IndexSet const blocked = IndexSet::blocked(23, 6, upload(sixes));
  std::pair<IndexSet, List> const others[] = {
      {IndexSet::blocked(2801, 4, fours), spelled_out(4, fours)},
      {IndexSet(2801, ones), ones},
      {IndexSet(3607, Stride(5, 1, 3600)), spelled_out(Stride(5, 1, 3600))},
      {IndexSet(7200, Stride(1, 2, 3600)), spelled_out(Stride(1, 2, 3600))}};
  for (auto const& [set, list] : others) {
    ScatterPlan plan(queue, blocked, set);
    EXPECT_EQ(plan.size(), 3600);
    expect_pairs(plan, 23, spelled_out(6, sixes), set.extent(), list);
  }
}

TEST(Scatter, blocks_that_seldom_repeat_work_at_any_alignment) {
  reference::Random random(11);
  for (int block : {3, 8}) {
    List const to = random.indices(1500, 1500);
    for (int first : {0, 1}) {
      Stride const from(first, 1, 1500 * block);
      ScatterPlan plan(Queue(), IndexSet(12'001, from), IndexSet::blocked(12'000, block, to));
      expect_pairs(plan, 12'001, spelled_out(from), 12'000, spelled_out(block, to));
    }
  }
}

TEST(Scatter, indices_may_be_wide_strided_or_on_the_host) {
  Queue const queue;
  std::vector<std::int64_t> wide{4, -1, 0, -1, 4, -1, 2, -1};
  auto const on_device = upload(wide);
  std::vector<unsigned> narrow{1, 1, 0, 2};
  Kokkos::LayoutStride const every_other(4, 2);
  IndexSet const to(3, Kokkos::View<unsigned const*, Kokkos::HostSpace>(narrow.data(), 4));
  for (IndexSet const& from :
       {IndexSet(5, Kokkos::View<std::int64_t*, Kokkos::LayoutStride, Kokkos::HostSpace>(wide.data(),
                                                                                         every_other)),
        IndexSet(5, Kokkos::View<std::int64_t*, Kokkos::LayoutStride>(on_device.data(), every_other))}) {
    ScatterPlan plan(queue, from, to);
    expect_pairs(plan, 5, {4, 0, 4, 2}, 3, {1, 1, 0, 2});
  }
}

TEST(Scatter, a_plan_keeps_its_own_indices_and_reports_its_windows) {
  Queue const queue;
  auto const from = upload(List{7, 3, 4});
  ScatterPlan plan(queue, IndexSet(10, from), IndexSet(20, Stride(15, -4, 3)));
  detail::copy_bytes_on_device(queue, from.data() + 1, from.data(), sizeof(int));
  expect_pairs(plan, 10, {7, 3, 4}, 20, {15, 11, 7});
  EXPECT_EQ(plan.from_window().first, 3);
  EXPECT_EQ(plan.from_window().span, 5);
  EXPECT_EQ(plan.to_window().first, 7);
  EXPECT_EQ(plan.to_window().span, 9);

  std::int64_t const far = std::int64_t{1} << 40;
  ScatterPlan const distant(queue, IndexSet(2 * far, std::vector<std::int64_t>{far + 9, far, far + 2}),
                            IndexSet(3));
  EXPECT_EQ(distant.from_window().first, far);
  EXPECT_EQ(distant.from_window().span, 10);
}

// The figures are those of PETSc's test vec/tests/ex6.c (BSD-2-Clause).
TEST(Scatter, general_to_strided_gives_petscs_result) {
  Queue const queue;
  auto const y = upload<double>({2, 2, 2, 2, 2, 2});
  ScatterPlan(queue, IndexSet(6, List{0, 1, 2}), IndexSet(6, Stride(0, 2, 3)))
      .forward(queue, upload<double>({10, 11, 12, 13, 14, 15}), y);
  EXPECT_EQ(download(y), (std::vector<double>{10, 2, 11, 2, 12, 2}));
}

TEST(Scatter, bad_sets_are_refused_with_position_and_value) {
  auto const refused = [](IndexSet const& from, IndexSet const& to,
                          std::initializer_list<std::string> parts) {
    expect_refusal([&] { ScatterPlan(Queue(), from, to); }, parts);
  };
  std::int64_t const huge = std::numeric_limits<std::int64_t>::max();
  refused(IndexSet(5, upload(List{0, 5, 9}, "mine")), IndexSet(3),
          {"`from`", "'mine'", "index 5", "position 1", "extent of 5"});
  refused(IndexSet(3), IndexSet(5, List{0, 1, -1}), {"`to`", "index -1", "position 2"});
  refused(IndexSet(1), IndexSet(5, std::vector<std::int64_t>{(1LL << 32) + 1}), {"index 4294967297"});
  refused(IndexSet(1), IndexSet(5, std::vector<std::size_t>{~0ULL}), {"index 18446744073709551615"});
  refused(IndexSet(4), IndexSet(10, Stride(1, 3, 4)), {"index 10", "position 3"});
  refused(IndexSet(4), IndexSet(10, Stride(5, -3, 4)), {"index -1", "position 2"});
  refused(IndexSet(3), IndexSet(10, Stride(1, huge, 3)), {"index 9223372036854775808", "position 1"});
  refused(IndexSet(1), IndexSet(0, Stride(0, 0, 1)), {"index 0", "position 0"});
  refused(IndexSet(8), IndexSet::blocked(11, 4, List{0, 2}), {"4-entry block 2", "position 1"});
  refused(IndexSet(0), IndexSet::blocked(11, 0, List{0}), {"block size 0"});
  refused(IndexSet(4, Stride(0, 1, -2)), IndexSet(4), {"negative count -2"});
  refused(IndexSet(3), IndexSet(4), {"has 3 indices", "has 4"});
  refused(IndexSet(3), IndexSet(1LL << 33, std::vector<std::int64_t>{0, 1LL << 32, 5}),
          {"spans 4294967297", "limit"});
}

TEST(Scatter, a_refused_call_changes_nothing) {
  Queue const queue;
  ScatterPlan plan(queue, IndexSet(2), IndexSet(3, List{2, 0}));
  auto const two = upload<double>({1, 2}, "two"), three = upload<double>({3, 4, 5}, "three");
  auto const four = upload<double>({6, 7, 8, 9}, "four");
  expect_refusal([&] { plan.forward(queue, four, three); },
                 {"forward", "source 'four'", "4 entries", "needs 2"});
  expect_refusal([&] { plan.reverse(queue, three, four); }, {"reverse", "destination 'four'", "needs 2"});
  expect_refusal([&] { plan.forward(queue, {{two, three}, {two, four}}); }, {"destination 'four'"});
  expect_refusal([&] { plan.forward(queue, {{two, three}, {two, three}}); }, {"'three' and 'three' overlap"});
  Span<double> const front(four.data(), 3), back(four.data() + 1, 3);
  expect_refusal([&] { plan.forward(queue, {{two, front}, {two, back}}); }, {"overlap"});
  expect_refusal([&] { plan.forward(queue, Kokkos::View<double**>(four.data(), 2, 2), three); },
                 {"2 columns", "has 1"});
  Kokkos::View<double*, Kokkos::LayoutStride> const one_thrice(three.data(), Kokkos::LayoutStride(3, 0));
  expect_refusal([&] { plan.forward(queue, two, one_thrice); }, {"stride of 0"});
  EXPECT_EQ(download(three), (std::vector<double>{3, 4, 5}));
}

TEST(Scatter, a_warm_call_is_one_launch) {
  Queue const queue = Queue::independent();
  reference::Random random(5);
  auto const x = upload(random.reals(999)), y = upload(random.reals(999));
  auto const i = upload(random.indices(999, 9)), j = upload(random.indices(999, 9));
  for (IndexSet const& to :
       {IndexSet(999), IndexSet(999, random.indices(999, 999)), IndexSet(999, random.indices(999, 99))}) {
    ScatterPlan plan(queue, IndexSet(999, random.indices(999, 999)), to);
    expect_warm_call(queue, 1, [&] { plan.forward(queue, x, y, Combine::add); });
    expect_warm_call(queue, 1, [&] { plan.reverse(queue, y, x, Combine::max); });
    expect_warm_call(queue, 1, [&] { plan.forward(queue, {{x, y}, {i, j}}); });
    expect_warm_call(queue, 2, [&] { plan.forward(queue, x, x); });
  }
  ScatterPlan evens_to_odds(queue, IndexSet(999, Stride(0, 2, 499)), IndexSet(999, Stride(1, 2, 499)));
  expect_warm_call(queue, 1, [&] { evens_to_odds.forward(queue, x, x); });
  ScatterPlan onto_one(queue, IndexSet(999), IndexSet(999, Stride(3, 0, 999)));
  expect_warm_call(queue, 2, [&] { onto_one.forward(queue, x, y, Combine::add); });
}
}  // namespace
}  // namespace trowel::test
