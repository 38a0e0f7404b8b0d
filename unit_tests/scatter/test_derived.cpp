// Compose, invert, and fetch-and-add.
#include <scatter/cases.hpp>

namespace trowel::test {
namespace {
TEST(ScatterCompose, has_a_pair_for_each_path_in_order) {
  Queue const queue;
  reference::Random random(7);
  for (int count : {0, 1, 40, 900}) {
    List const a_blocks = random.indices(count, 50), a_from = spelled_out(2, a_blocks),
               a_to = random.indices(2 * count, 200);
    List const b_from = random.indices(count + 3, 200), b_to = random.indices(count + 3, 70);
    ScatterPlan const a(queue, IndexSet::blocked(100, 2, a_blocks), IndexSet(200, a_to));
    ScatterPlan const b(queue, IndexSet(200, b_from), IndexSet(70, b_to));
    List from, to;
    for (std::size_t j = 0; j < b_from.size(); ++j) {
      for (std::size_t i = 0; i < a_to.size(); ++i) {
        if (a_to[i] != b_from[j]) continue;
        from.push_back(a_from[i]);
        to.push_back(b_to[j]);
      }
    }
    ScatterPlan both = compose(queue, a, b);
    expect_pairs(both, 100, from, 70, to);
    expect_refusal([&] { compose(queue, b, a); }, {"70 entries", "100"});
  }
}

TEST(ScatterCompose, a_plan_and_its_inverse_are_the_identity) {
  Queue const queue;
  reference::Random random(8);
  List const all = spelled_out(Stride(0, 1, 500)), blocks = shuffled(random, spelled_out(Stride(1, 3, 100)));
  ScatterPlan plan(queue, IndexSet::blocked(1600, 5, blocks), IndexSet(500));
  ScatterPlan back = plan.inverse(queue);
  expect_pairs(back, 500, all, 1600, spelled_out(5, blocks));
  ScatterPlan identity = compose(queue, back, plan);
  expect_pairs(identity, 500, all, 500, all);
  EXPECT_EQ(identity.index_bytes(), 0U);
}

TEST(ScatterCompose, repeated_indices_have_no_inverse) {
  Queue const queue;
  std::int64_t const many = std::int64_t{1} << 45;
  expect_refusal(
      [&] {
        ScatterPlan(queue, IndexSet(4), IndexSet(9, List{2, 7, 3, 7})).inverse(queue);
      },
      {"index 7", "`to`"});
  expect_refusal([&] { ScatterPlan(queue, IndexSet(9, Stride(5, 0, many)), IndexSet(many)).inverse(queue); },
                 {"index 5", "`from`"});
}

// The figures are those of PETSc's test is/sf/tests/ex22.c (BSD-2-Clause).
TEST(ScatterFetch, gives_petscs_result) {
  Queue const queue;
  ScatterPlan plan(queue, IndexSet(12), IndexSet(12, List{0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2}));
  auto const roots = upload(List(12, 2)), leaves = upload(List(12, 1)), fetched = upload(List(12, -1));
  plan.fetch_and_add(queue, leaves, roots, fetched);
  EXPECT_EQ(download(roots), (List{6, 6, 6, 2, 2, 2, 2, 2, 2, 2, 2, 2}));
  EXPECT_EQ(download(fetched), (List{2, 3, 4, 5, 2, 3, 4, 5, 2, 3, 4, 5}));
  expect_warm_call(queue, 1, [&] { plan.fetch_and_add(queue, leaves, roots, fetched); });
  expect_refusal([&] { plan.fetch_and_add(queue, leaves, roots, upload(List(3), "few")); },
                 {"'few'", "needs 12"});
  expect_refusal([&] { plan.fetch_and_add(queue, leaves, roots, roots); }, {"overlap"});
}

TEST(ScatterFetch, sees_the_sum_of_the_earlier_pairs) {
  using Rows = Kokkos::View<double**, Kokkos::LayoutRight>;
  Queue const queue;
  reference::Random random(9);
  constexpr int count = 20'000, width = 2, block = 3;
  List mixed = random.indices(count, 900), two_runs = spelled_out(Stride(0, 1, count));
  for (int i = 0; i < count; ++i) mixed[i] = i % 8 == 0 ? mixed[i] : i % 100 == 1 ? 5 : 6;
  std::rotate(two_runs.begin(), two_runs.begin() + 777, two_runs.end());
  for (List const& blocks : {mixed, two_runs, List(count, 4), random.indices(count, count)}) {
    int const extent = count * block;
    ScatterPlan plan(queue, IndexSet(extent), IndexSet::blocked(extent, block, blocks));
    List const to = spelled_out(block * width, blocks);
    auto const x = whole_numbers<double>(random, to.size());
    auto y = whole_numbers<double>(random, to.size()), before = x;
    auto const values = upload(x), sums = upload(y);
    // The fetched values replace the source.
    plan.fetch_and_add(queue, Rows(values.data(), extent, width), Rows(sums.data(), extent, width),
                       Rows(values.data(), extent, width));
    for (std::size_t i = 0; i < to.size(); ++i) before[i] = std::exchange(y[to[i]], y[to[i]] + x[i]);
    EXPECT_TRUE(download(sums) == y);
    EXPECT_TRUE(download(values) == before);
  }
}
}  // namespace
}  // namespace trowel::test
