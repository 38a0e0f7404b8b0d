// Value types, layouts, and the results that the documentation defines.
#include <scatter/cases.hpp>

#include <cmath>

namespace trowel::test {
/// The map t -> slope * t + shift. Composing them is associative but depends on the order.
struct Affine {
  std::uint32_t slope, shift;
  bool operator==(Affine const& other) const { return slope == other.slope && shift == other.shift; }
};

struct ComposeAffine {
  KOKKOS_FUNCTION Affine operator()(Affine const& a, Affine const& b) const {
    return {a.slope * b.slope, a.shift * b.slope + b.shift};
  }
};

namespace {
/// Pairs with single, short and long groups.
struct ScatterValues : testing::Test {
  static constexpr int extent = 300;
  Queue queue;
  reference::Random random{6};
  List from = random.indices(1000, extent), to = with_a_long_group(random.indices(1000, extent));
  ScatterPlan plan{queue, IndexSet(extent, from), IndexSet(extent, to)};

  static List with_a_long_group(List list) {
    for (std::size_t i = 0; i < list.size(); i += 3) list[i] = 17;
    return list;
  }

  /// `Value` is `width` scalars.
  template <class Value, class Scalar>
  void expect_components(int width, Combine combine) {
    auto const x = whole_numbers<Scalar>(random, extent * width),
               y = whole_numbers<Scalar>(random, extent * width);
    auto const source = upload(x), result = upload(y);
    plan.forward(queue, Span<Value const>(reinterpret_cast<Value*>(source.data()), extent),
                 Span<Value>(reinterpret_cast<Value*>(result.data()), extent), combine);
    EXPECT_EQ(download(result), expected_scatter(from, to, x, y, combine, width));
  }
};

TEST_F(ScatterValues, every_built_in_type_works) {
  expect_pairs<int>(plan, extent, from, extent, to);
  expect_pairs<std::int64_t>(plan, extent, from, extent, to);
  expect_pairs<float>(plan, extent, from, extent, to);
  for (Combine combine : every_combine) expect_components<Real3, double>(3, combine);
  for (Combine combine : {Combine::insert, Combine::add}) {
    expect_components<Kokkos::complex<double>, double>(2, combine);
    expect_components<std::complex<float>, float>(2, combine);
  }
  expect_refusal([&] { expect_components<std::complex<float>, float>(2, Combine::max); }, {"complex"});
}

TEST_F(ScatterValues, unsigned_integers_add_and_have_no_order) {
  expect_components<unsigned, int>(1, Combine::add);
  expect_components<std::uint64_t, std::int64_t>(1, Combine::add);
  expect_refusal([&] { expect_components<unsigned, int>(1, Combine::min); }, {"unsigned", "functor"});
}

TEST_F(ScatterValues, any_plain_type_is_inserted_beside_the_others) {
  struct Particle {
    double mass;
    std::int64_t id;
  };
  expect_components<Particle, double>(2, Combine::insert);
  expect_components<Affine, int>(2, Combine::insert);
  expect_components<short, signed char>(2, Combine::insert);
  expect_refusal([&] { expect_components<Affine, int>(2, Combine::add); }, {"only be inserted", "functor"});

  auto const flags = whole_numbers<std::uint8_t>(random, extent);
  auto const reals = random.reals(extent);
  auto const flag_source = upload(flags), new_flags = upload(flags);
  auto const real_source = upload(reals), new_reals = upload(reals);
  ScatterPlan backwards(queue, IndexSet(extent), IndexSet(extent, Stride(extent - 1, -1, extent)));
  expect_warm_call(queue, 1, [&] {
    backwards.forward(queue, {{flag_source, new_flags}, {real_source, new_reals}});
  });
  EXPECT_EQ(download(new_flags), std::vector(flags.rbegin(), flags.rend()));
  EXPECT_EQ(download(new_reals), std::vector(reals.rbegin(), reals.rend()));
}

TEST_F(ScatterValues, rank_two_views_work_in_any_layout_with_and_without_blocks) {
  using Strided = Kokkos::View<double**, Kokkos::LayoutStride>;
  constexpr int width = 5;
  std::pair<int, int> const layouts[] = {
      {width, 1}, {1, extent}, {width + 2, 1}, {1, extent + 3}, {2 * width, 2}};
  for (int block : {1, 3}) {
    List const from_blocks = random.indices(400, extent / block),
               to_blocks = with_a_long_group(random.indices(400, extent / block));
    ScatterPlan blocks(queue, IndexSet::blocked(extent, block, from_blocks),
                       IndexSet::blocked(extent, block, to_blocks));
    auto const addresses = [&](List const& list, std::pair<int, int> strides) {
      List scalars;
      for (int index : spelled_out(block, list))
        for (int column = 0; column < width; ++column)
          scalars.push_back(index * strides.first + column * strides.second);
      return scalars;
    };
    for (auto const& in : layouts) {
      for (auto const& out : layouts) {
        auto const x = whole_numbers<double>(random, 2 * width * extent),
                   y = whole_numbers<double>(random, x.size());
        auto const source = upload(x), result = upload(y);
        blocks.forward(
            queue, Strided(source.data(), Kokkos::LayoutStride(extent, in.first, width, in.second)),
            Strided(result.data(), Kokkos::LayoutStride(extent, out.first, width, out.second)), Combine::add);
        EXPECT_TRUE(download(result) ==
                    reference::scatter_add(addresses(from_blocks, in), addresses(to_blocks, out), x, y));
      }
    }
  }
}

TEST_F(ScatterValues, many_arrays_of_different_types_go_together) {
  auto const reals = whole_numbers<double>(random, 3 * extent);
  auto const integers = whole_numbers<int>(random, extent);
  auto const real_source = upload(reals);
  auto const integer_source = upload(integers);
  using Rows = Kokkos::View<double* [3], Kokkos::LayoutRight>;
  std::vector<Span<double>> real_results;
  std::vector<Span<int>> integer_results;
  std::vector<Transfer> arrays;
  for (int i = 0; i < 20; ++i) {
    arrays.emplace_back(Rows(real_source.data(), extent),
                        Rows(real_results.emplace_back(upload(reals)).data(), extent));
    arrays.emplace_back(integer_source, integer_results.emplace_back(upload(integers)));
  }
  plan.forward(queue, arrays, Combine::add);
  for (int i = 0; i < 20; ++i) {
    EXPECT_EQ(download(real_results[i]), reference::scatter_add(from, to, reals, reals, 3));
    EXPECT_EQ(download(integer_results[i]), reference::scatter_add(from, to, integers, integers));
  }
}

TEST_F(ScatterValues, a_callers_functor_sees_the_pairs_in_order) {
  std::vector<Affine> x(extent);
  for (Affine& map : x)
    map = {static_cast<std::uint32_t>(random.bits()) | 1, static_cast<std::uint32_t>(random.bits())};
  auto const values = upload(x);
  plan.forward(queue, values, values, ComposeAffine{});
  EXPECT_TRUE(download(values) == reference::scatter(from, to, x, x, ComposeAffine{}));
}

TEST_F(ScatterValues, reads_see_the_old_values_when_arrays_overlap) {
  auto const x = whole_numbers<double>(random, extent), y = whole_numbers<double>(random, extent);
  for (Combine combine : every_combine) {
    auto const same = upload(x), a = upload(x), b = upload(y);
    plan.forward(queue, same, same, combine);
    EXPECT_EQ(download(same), expected_scatter(from, to, x, x, combine));
    plan.forward(queue, {{a, b}, {b, a}}, combine);
    EXPECT_EQ(download(a), expected_scatter(from, to, y, x, combine));
    EXPECT_EQ(download(b), expected_scatter(from, to, x, y, combine));
  }
  auto const shifted = upload<int>({1, 2, 3, 4});
  ScatterPlan(queue, IndexSet(3), IndexSet(3))
      .forward(queue, Span<int>(shifted.data(), 3), Span<int>(shifted.data() + 1, 3));
  EXPECT_EQ(download(shifted), (List{1, 1, 2, 3}));

  // The two sets have one index in common, and then none.
  for (int last : {64, 65}) {
    List reads = spelled_out(Stride(0, 2, 100)), writes = spelled_out(Stride(67, 2, 100));
    writes[0] = last;
    auto const same = upload(x);
    ScatterPlan(queue, IndexSet(extent, reads), IndexSet(extent, writes)).forward(queue, same, same);
    EXPECT_EQ(download(same), expected_scatter(reads, writes, x, x, Combine::insert));
  }
}

TEST_F(ScatterValues, max_and_min_propagate_nan_from_any_place) {
  ScatterPlan onto_one(queue, IndexSet(300), IndexSet(1, Stride(0, 0, 300)));
  for (Combine combine : {Combine::max, Combine::min}) {
    for (int place : {-1, 0, 1, 128, 299}) {
      std::vector<double> x = random.reals(300), y{0.5};
      (place < 0 ? y[0] : x[place]) = std::nan("");
      auto const result = upload(y);
      onto_one.forward(queue, upload(x), result, combine);
      EXPECT_TRUE(std::isnan(download(result)[0])) << place;
    }
  }
}

/// The sum that the documentation defines, which no back end or thread count enters.
double documented_sum(double old, std::vector<double> values) {
  while (values.size() > 128) {
    std::vector<double> sums;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (i % 128 == 0) {
        sums.push_back(values[i]);
      } else {
        sums.back() += values[i];
      }
    }
    values = sums;
  }
  return std::accumulate(values.begin(), values.end(), old);
}

TEST_F(ScatterValues, sums_have_the_documented_bits) {
  List const few_from = random.indices(50'000, 7000), few_to = random.indices(50'000, 7000);
  auto const x = random.reals(7000), y = random.reals(7000);
  auto const result = upload(y);
  ScatterPlan(queue, IndexSet(7000, few_from), IndexSet(7000, few_to))
      .forward(queue, upload(x), result, Combine::add);
  EXPECT_TRUE(download(result) == reference::scatter_add(few_from, few_to, x, y));

  int const million = 1'000'000;
  auto const many = random.reals(million);
  List nearly_one(million, 1);
  nearly_one.back() = 0;
  auto const strided = upload<double>({0.1, 0.2}), listed = upload<double>({0.1, 0.2});
  ScatterPlan(queue, IndexSet(million), IndexSet(2, Stride(1, 0, million)))
      .forward(queue, upload(many), strided, Combine::add);
  ScatterPlan(queue, IndexSet(million), IndexSet(2, nearly_one))
      .forward(queue, upload(many), listed, Combine::add);
  EXPECT_EQ(download(strided), (std::vector<double>{0.1, documented_sum(0.2, many)}));
  EXPECT_EQ(download(listed),
            (std::vector<double>{0.1 + many.back(), documented_sum(0.2, {many.begin(), many.end() - 1})}));
}

TEST_F(ScatterValues, a_run_too_long_for_the_cache_is_copied_whole_and_no_further) {
  int const count = detail::streaming_bytes / sizeof(double) + 5;
  auto const x = random.reals(count + 2);
  std::vector<double> expected(count + 2, -7);
  auto const y = upload(expected);
  ScatterPlan(queue, IndexSet(x.size(), Stride(2, 1, count)), IndexSet(y.size(), Stride(1, 1, count)))
      .forward(queue, upload(x), y);
  std::copy_n(x.begin() + 2, count, expected.begin() + 1);
  EXPECT_TRUE(download(y) == expected);
}
}  // namespace
}  // namespace trowel::test
