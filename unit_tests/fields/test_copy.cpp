#include <fields/arena.hpp>

namespace trowel::test {
namespace {
/// Copies in the model, element by element, and returns the item that does the same on the device.
template <class Source, class Destination>
CopyItem expect_copy(Arena& arena, Source const& source, Destination const& destination) {
  for (std::size_t i = 0; i < source.size(); ++i) {
    std::memcpy(arena.model(destination, i), arena.model(source, i), sizeof(typename Source::value_type));
  }
  return {source, destination};
}

template <class T>
void expect_copies_at_any_alignments(Queue const& queue) {
  for (std::size_t size : {std::size_t{0}, std::size_t{1}, std::size_t{7}, 50'001 / sizeof(T)}) {
    std::size_t const pitch = (size * sizeof(T) / 256 + 2) * 256;
    Arena arena(queue, 19 * pitch);
    std::vector<CopyItem> items;
    for (std::size_t from : {0, 1, 6}) {
      for (std::size_t to : {0, 1, 2, 4, 8, 17}) {
        items.push_back(expect_copy(arena, arena.span<T const>(from * alignof(T), size),
                                    arena.span<T>((items.size() + 1) * pitch + to * alignof(T), size)));
      }
    }
    copy(queue, items);
    EXPECT_TRUE(arena.matches()) << size << " values of " << sizeof(T) << " bytes";
  }
}

TEST(Copy, keeps_every_bit_and_touches_nothing_beside) {
  Queue const queue;
  expect_copies_at_any_alignments<double>(queue);
  expect_copies_at_any_alignments<Bytes<3>>(queue);
  expect_copies_at_any_alignments<Bytes<256>>(queue);
}

TEST(Copy, moves_more_than_a_cache_holds) {
  Queue const queue;
  constexpr std::size_t size = 1'000'003, copies = 101;
  Arena const arena(queue, size);
  auto const all = allocate<char>(queue, "test::copies", size * copies);
  std::vector<CopyItem> items;
  items.reserve(copies);
  for (std::size_t i = 0; i < copies; ++i)
    items.emplace_back(arena.span<char>(0, size), Span<char>(all.data() + i * size, size));
  copy(queue, items);
  auto const source = to_host(queue, arena.span<char>(0, size)), seen = to_host(queue, all);
  for (std::size_t i = 0; i < copies; ++i)
    ASSERT_EQ(std::memcmp(&seen[i * size], source.data(), size), 0) << i;
}

template <class T>
CopyItem random_strided_copy(Arena& arena, reference::Random& random, int most, std::size_t half) {
  int const n0 = random.below(most), n1 = 1 + random.below(most), n2 = 1 + random.below(4);
  auto const from = random_layout(random, n0, n1, n2);
  auto const to = random.below(3) == 0 ? from : random_layout(random, n0, n1, n2);
  return expect_copy(arena, Strided<T>(arena.at<T>(random.below(200) * alignof(T)), from),
                     Strided<T>(arena.at<T>(half + random.below(200) * alignof(T)), to));
}

TEST(Copy, goes_between_any_layouts_and_lets_the_later_destination_win) {
  Queue const queue;
  reference::Random random(1);
  for (int trial = 0; trial < 100; ++trial) {
    int const most = trial % 20 == 0 ? 50 : 5;
    std::size_t const half = 4096 + 304 * (most + 3) * (most + 3);
    Arena arena(queue, 2 * half);
    copy(queue, {random_strided_copy<double>(arena, random, most, half),
                 random_strided_copy<Bytes<3>>(arena, random, most, half),
                 random_strided_copy<Real3>(arena, random, most, half)});
    ASSERT_TRUE(arena.matches()) << "trial " << trial;
  }
}

TEST(Copy, goes_between_columns_of_one_matrix_and_from_a_repeated_row) {
  Queue const queue;
  Arena arena(queue, 4096);
  auto const column = [&](int j) {
    return Strided<int>(arena.at<int>(4 * j), Kokkos::LayoutStride(100, 3, 1, 1, 1, 1));
  };
  Strided<int> const repeated(arena.at<int>(2000), Kokkos::LayoutStride(5, 0, 4, 1, 1, 1));
  Strided<int> const rows(arena.at<int>(3000), Kokkos::LayoutStride(5, 4, 4, 1, 1, 1));
  std::vector<CopyItem> const items = {
      expect_copy(arena, column(0), column(1)), expect_copy(arena, column(0), column(2)),
      expect_copy(arena, repeated, rows),
      expect_copy(arena, Kokkos::View<int>(arena.at<int>(4000)), Kokkos::View<int>(arena.at<int>(4004)))};
  expect_warm_call(queue, 1, [&] { copy(queue, items); });
  EXPECT_TRUE(arena.matches());
}

TEST(Copy, takes_hundreds_of_pairs_in_few_launches) {
  Queue const queue = Queue::independent();
  Arena arena(queue, 300 * 1600);
  std::vector<CopyItem> items;
  items.reserve(300);
  for (int i = 0; i < 300; ++i) {
    items.push_back(expect_copy(arena, arena.span<double>(i * 1600, 1 + i % 100),
                                arena.span<double>(i * 1600 + 800, 1 + i % 100)));
  }
  expect_warm_call(queue, 3, [&] { copy(queue, items); });
  EXPECT_TRUE(arena.matches());
}

TEST(Copy, refuses_mismatched_extents_and_overlaps_before_it_writes) {
  Queue const queue;
  Arena const arena(queue, 4096);
  auto const part = [&](int first) { return arena.span<int>(4 * first, 10); };
  auto const wide = allocate_view<Kokkos::View<int**>>(queue, "test::wide", 2, 5);
  auto const tall = allocate_view<Kokkos::View<int**>>(queue, "test::tall", 5, 2);
  expect_refusal(
      [&] {
        copy(queue, {{part(0), part(10)}, {wide, tall}});
      },
      {"test::wide", "(2, 5)", "test::tall", "(5, 2)"});
  expect_refusal([&] { copy(queue, {{part(0), wide}}); }, {"(10)", "(2, 5)"});
  expect_refusal([&] { copy(queue, {{part(0), part(0)}}); }, {"item 0 overlaps the source of item 0"});
  expect_refusal(
      [&] {
        copy(queue, {{part(0), part(10)}, {part(19), part(40)}});
      },
      {"item 0 overlaps the source of item 1"});
  expect_refusal(
      [&] {
        copy(queue, {{arena.span<int>(0, 100), arena.span<int>(2000, 100)},
                     {part(5), part(200)},
                     {part(5), part(99)}});
      },
      {"item 2 overlaps the source of item 0"});
  EXPECT_TRUE(arena.matches());
}
}  // namespace
}  // namespace trowel::test
