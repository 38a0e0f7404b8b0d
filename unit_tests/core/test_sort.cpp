#include <support/support.hpp>
#include <trowel/core/detail/sort.hpp>

#include <algorithm>
#include <numeric>

namespace trowel::test {
struct IsMultiple {
  int factor;

  KOKKOS_FUNCTION bool operator()(std::int64_t i) const { return (i + 1) % factor == 0; }
};

namespace {
template <class Key>
void expect_stable_sort(int count, int key_bits) {
  Queue const queue;
  reference::Random random(count + key_bits);
  std::vector<Key> keys(count), sorted(count);
  for (Key& key : keys) key = key_bits == 0 ? 0 : static_cast<Key>(random.bits() >> (64 - key_bits));
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  auto const device_keys = to_device(queue, "test::keys", keys);
  auto const device_order = to_device(queue, "test::order", order);
  detail::sort_by_key(queue, device_keys, device_order, key_bits);

  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return keys[a] < keys[b]; });
  for (int i = 0; i < count; ++i) sorted[i] = keys[order[i]];
  EXPECT_TRUE(to_host(queue, device_order) == order) << count << " keys of " << key_bits << " bits";
  EXPECT_TRUE(to_host(queue, device_keys) == sorted) << count << " keys of " << key_bits << " bits";
}

TEST(Sort, is_stable_at_every_size_and_key_width) {
  for (int count : {0, 1, 2, 2049, 20'011}) {
    for (int bits : {0, 1, 7, 13, 31}) expect_stable_sort<int>(count, bits);
    expect_stable_sort<std::int64_t>(count, 41);
    expect_stable_sort<std::uint64_t>(count, 64);
  }
}

TEST(Sort, refuses_unequal_lengths) {
  Queue const queue;
  expect_refusal(
      [&] { detail::sort_by_key(queue, allocate<int>(queue, "a", 3), allocate<int>(queue, "b", 4), 1); },
      {"3 and 4"});
}

TEST(Select, lists_the_positions_in_order) {
  Queue const queue;
  for (int count : {0, 1, 16, 8192, 10'007}) {
    for (int factor : {1, 3, 5000}) {
      std::vector<int> expected;
      for (int i = factor - 1; i < count; i += factor) expected.push_back(i);
      EXPECT_TRUE(to_host(queue, detail::select(queue, "test::multiples", count, IsMultiple{factor})) ==
                  expected);
    }
  }
}
}  // namespace
}  // namespace trowel::test
