#include <fields/arena.hpp>
#include <trowel/core/detail/launch.hpp>

#include <cstdlib>
#include <limits>

namespace trowel::test {
struct SumBytesKernel {
  char const* bytes;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& sum) const { sum += bytes[i]; }
};

namespace {
template <class T>
void expect_fills_at_any_alignment(Queue const& queue) {
  reference::Random random(sizeof(T));
  for (std::size_t size : {std::size_t{0}, std::size_t{1}, std::size_t{7}, 300'000 / sizeof(T)}) {
    std::size_t const pitch = (size * sizeof(T) / 256 + 2) * 256;
    Arena arena(queue, 4 * pitch);
    std::vector<FillItem> items;
    for (std::size_t shift : {0, 1, 3, 15}) {
      auto const span = arena.span<T>(items.size() * pitch + shift * alignof(T), size);
      items.push_back(arena.expect_fill(span, random_bits<T>(random)));
    }
    fill(queue, items);
    EXPECT_TRUE(arena.matches()) << size << " values of " << sizeof(T) << " bytes";
  }
}

TEST(Fill, sets_values_of_any_size_and_nothing_beside_them) {
  Queue const queue;
  expect_fills_at_any_alignment<char>(queue);
  expect_fills_at_any_alignment<int>(queue);
  expect_fills_at_any_alignment<double>(queue);
  expect_fills_at_any_alignment<Real3>(queue);
  expect_fills_at_any_alignment<Bytes<3>>(queue);
  expect_fills_at_any_alignment<Bytes<255>>(queue);
  expect_fills_at_any_alignment<Bytes<256>>(queue);
}

TEST(Fill, sets_more_than_a_cache_holds) {
  Queue const queue;
  constexpr std::size_t size = (std::size_t{100} << 20) / 255;
  auto const values = allocate<Bytes<255>>(queue, "test::values", size);
  reference::Random random(4);
  auto const value = random_bits<Bytes<255>>(random);
  fill(queue, {{values, value}});
  auto const seen = to_host(queue, values);
  EXPECT_TRUE(std::all_of(seen.begin(), seen.end(),
                          [&](auto const& v) { return std::memcmp(&v, &value, 255) == 0; }));
}

TEST(Fill, sets_more_bytes_than_32_bits_count) {
  if (!detail::on_gpu && !std::getenv("TROWEL_LARGE_TESTS")) {
    GTEST_SKIP() << "takes 4 GiB of the host's memory: set TROWEL_LARGE_TESTS to run it";
  }
  Queue const queue;
  auto const bytes = allocate<char>(queue, "test::bytes", (std::size_t{1} << 32) + 5);
  fill(queue, {{bytes, 1}});
  std::int64_t total = 0;
  // Kokkos 3.4 counts the work of a reduction on CUDA in an int.
  for (std::size_t first = 0; first < bytes.size(); first += 1 << 30) {
    auto const count = std::min<std::int64_t>(bytes.size() - first, 1 << 30);
    std::int64_t sum = 0;
    detail::launch_reduce(queue, "test::sum", count, SumBytesKernel{bytes.data() + first}, sum);
    total += sum;
  }
  EXPECT_EQ(total, 4294967301);
}

TEST(Fill, keeps_negative_zero_and_the_payload_of_a_nan) {
  Queue const queue;
  Arena arena(queue, 160);
  std::uint64_t const signalling_bits = 0x7ff0'0000'dead'beef;
  double nan = 0;
  std::memcpy(&nan, &signalling_bits, sizeof(nan));
  fill(queue, {arena.expect_fill(arena.span<double>(0, 9), -0.0),
               arena.expect_fill(arena.span<double>(80, 9), nan)});
  EXPECT_TRUE(arena.matches());
}

TEST(Fill, takes_any_rank) {
  Queue const queue;
  Arena arena(queue, 4096);
  Kokkos::View<int> const scalar(arena.at<int>(4));
  Kokkos::View<short********> const eight(arena.at<short>(16), 2, 1, 3, 2, 2, 1, 2, 5);
  Kokkos::View<float**, Kokkos::LayoutLeft> const matrix(arena.at<float>(1024), 20, 30);
  Kokkos::View<float**, Kokkos::LayoutLeft> const block(matrix, std::make_pair(3, 11), std::make_pair(5, 9));
  fill(queue, {arena.expect_fill(scalar, 3), arena.expect_fill(eight, 4), arena.expect_fill(block, 5)});
  EXPECT_TRUE(arena.matches());
}

template <class T>
FillItem random_strided_fill(Arena& arena, reference::Random& random, int most) {
  auto const layout = random_layout(random, random.below(most), 1 + random.below(most), 1 + random.below(4));
  return arena.expect_fill(Strided<T>(arena.at<T>(random.below(200) * alignof(T)), layout),
                           random_bits<T>(random));
}

TEST(Fill, lets_the_later_of_overlapping_strided_items_win) {
  Queue const queue;
  reference::Random random(1);
  for (int trial = 0; trial < 100; ++trial) {
    int const most = trial % 20 == 0 ? 50 : 5;
    Arena arena(queue, 4096 + 300 * (most + 3) * (most + 3));
    fill(
        queue,
        {random_strided_fill<double>(arena, random, most), random_strided_fill<Bytes<3>>(arena, random, most),
         random_strided_fill<Real3>(arena, random, most), random_strided_fill<char>(arena, random, most)});
    ASSERT_TRUE(arena.matches()) << "trial " << trial;
  }
}

TEST(Fill, starts_a_new_launch_exactly_when_items_overlap) {
  Queue const queue;
  reference::Random random(2);
  Arena const arena(queue, 4096);
  for (int trial = 0; trial < 500; ++trial) {
    Strided<short> const a(arena.at<short>(2 * random.below(20)),
                           random_layout(random, 2, 1 + random.below(3), 2));
    Strided<Bytes<3>> const b(arena.at<Bytes<3>>(random.below(60)),
                              random_layout(random, 1, 2, 1 + random.below(3)));
    Arena probe = arena;
    bool overlap = false;
    for (std::size_t i = 0; i < a.size() * b.size(); ++i) {
      std::ptrdiff_t const distance = probe.model(a, i % a.size()) - probe.model(b, i / a.size());
      overlap |= distance > -2 && distance < 3;
    }
    ASSERT_EQ(cost_of([&] {
                fill(queue, {{a, 1}, {b, {}}});
              }).launches,
              overlap ? 2 : 1)
        << "trial " << trial;
  }
}

TEST(Fill, takes_hundreds_of_arrays_in_few_launches) {
  Queue const queue;
  reference::Random random(3);
  Arena arena(queue, 300 * 800);
  std::vector<FillItem> items;
  items.reserve(300);
  for (int i = 0; i < 300; ++i)
    items.push_back(arena.expect_fill(arena.span<double>(i * 800, 1 + random.below(100)), i));
  expect_warm_call(queue, 4, [&] { fill(queue, items); });
  EXPECT_TRUE(arena.matches());
}

template <class View>
FillItem expect_group_fill(Arena& arena, std::vector<int> const& members, View const& view,
                           typename View::value_type const& value) {
  for (std::size_t column = 0; column < view.size(); column += view.extent(0)) {
    for (int member : members) std::memcpy(arena.model(view, column + member), &value, sizeof(value));
  }
  return {view, value};
}

TEST(Fill, with_a_group_sets_its_rows_alone) {
  Queue const queue;
  reference::Random random(5);
  for (int trial = 0; trial < 40; ++trial) {
    int const extent = trial % 20 == 0 ? 1501 : 1 + random.below(9), pitch = 1024 * (extent + 4);
    auto const members = random.indices(random.below(extent + 1), extent);
    Group const group(queue, extent, to_device(queue, "test::members", members));
    Arena arena(queue, pitch + 100 * extent);
    Strided<Bytes<3>> const triples(arena.at<Bytes<3>>(random.below(16)),
                                    random_layout(random, extent, 1 + random.below(4), 2));
    Strided<double> const doubles(arena.at<double>(pitch / 2),
                                  random_layout(random, extent, 1 + random.below(4), 2));
    std::vector<FillItem> const items = {
        expect_group_fill(arena, members, triples, random_bits<Bytes<3>>(random)),
        expect_group_fill(arena, members, doubles, 0.5),
        expect_group_fill(arena, members, arena.span<Real3>(pitch, extent), {1, 2, 3}),
        expect_group_fill(arena, members, arena.span<int>(pitch + 32 * extent, extent), 4)};
    expect_warm_call(queue, !members.empty(), [&] { fill(queue, group, items); });
    ASSERT_TRUE(arena.matches()) << "trial " << trial;
  }
}

TEST(Fill, refuses_a_group_that_does_not_fit) {
  Queue const queue;
  Arena const arena(queue, 64);
  auto const members = to_device<int>(queue, "test::members", {0, 3, -1});
  expect_refusal([&] { return Group(queue, 3, members); }, {"index 1", "test::members", "is 3", "[0, 3)"});
  expect_refusal([&] { return Group(queue, 4, members); }, {"index 2", "is -1"});
  Group const group(queue, 4, Span<int>(members.data(), 2));
  expect_refusal(
      [&] {
        fill(queue, group, {{arena.span<int>(0, 4), 1}, {arena.span<int>(16, 5), 1}});
      },
      {"item 1 has 5", "of 4"});
  EXPECT_TRUE(arena.matches());
}

TEST(Fill, converts_values_and_refuses_those_that_the_type_lacks) {
  Queue const queue;
  auto const doubles = allocate<double>(queue, "test::doubles", 2);
  auto const floats = allocate<float>(queue, "test::floats", 1);
  auto const ints = allocate<int>(queue, "test::ints", 1);
  auto const bytes = allocate<std::uint8_t>(queue, "test::bytes", 1);
  auto const vectors = allocate<Real3>(queue, "test::vectors", 1);
  fill(queue, {{doubles, 1}, {floats, 0.1}, {ints, -2147483648.0}, {bytes, 255}, {vectors, {1, 2, 3}}});

  expect_refusal([&] { fill(queue, {{doubles, 7}, {ints, 1.5}}); }, {"test::ints", "1.5"});
  expect_refusal([&] { fill(queue, {{ints, 2147483648.0}}); }, {"2147483648"});
  expect_refusal([&] { fill(queue, {{ints, 2147483648U}}); }, {"2147483648"});
  expect_refusal([&] { fill(queue, {{ints, std::numeric_limits<double>::quiet_NaN()}}); }, {"nan"});
  expect_refusal([&] { fill(queue, {{bytes, -1}}); }, {"test::bytes", "-1"});
  expect_refusal([&] { fill(queue, {{bytes, 256}}); }, {"256"});
  expect_refusal([&] { fill(queue, {{floats, 1e300}}); }, {"test::floats", "1e+300"});

  EXPECT_EQ(to_host(queue, doubles), (std::vector{1.0, 1.0}));
  EXPECT_EQ(to_host(queue, floats)[0], 0.1F);
  EXPECT_EQ(to_host(queue, ints)[0], std::numeric_limits<int>::min());
  EXPECT_EQ(to_host(queue, bytes)[0], 255);
  EXPECT_TRUE(to_host(queue, vectors)[0] == (Real3{1, 2, 3}));
}

TEST(Fill, warm_call_is_one_launch_and_an_empty_one_is_none) {
  Queue const queue = Queue::independent();
  auto const kinds = allocate<int>(queue, "test::kinds", 1001);
  auto const vectors = allocate<Real3>(queue, "test::vectors", 77);
  expect_warm_call(queue, 1, [&] { fill(queue, {{kinds, 1}, {vectors, Real3{}}}); });
  expect_warm_call(queue, 0, [&] { fill(queue, {{Span<int>(), 1}, {Kokkos::View<int>(), 1}}); });
  expect_warm_call(queue, 0, [&] { fill(queue, {}); });
}
}  // namespace
}  // namespace trowel::test
