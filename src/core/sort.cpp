// A least-significant-digit radix sort. Each thread counts the digits of its own consecutive keys, so a sum
// over threads and tiles gives every key its place without atomics.
#include <trowel/core/detail/sort.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace trowel::detail {
struct SortShape {
  static constexpr int threads = on_gpu ? 128 : 1;
  static constexpr int max_digit_bits = on_gpu ? 5 : 9;

  static std::int64_t keys_per_thread(Queue const& queue, std::int64_t count) {
    return on_gpu ? 16 : std::max<std::int64_t>(4096, ceil_div(count, queue.space().concurrency()));
  }
};

struct ExclusiveSumKernel {
  static constexpr char const* label = "trowel::core::exclusive_sum";
  int* values;

  KOKKOS_FUNCTION void operator()(std::int64_t i, int& sum, bool is_final) const {
    int const value = values[i];
    if (is_final) values[i] = sum;
    sum += value;
  }
};

/// Without `sorted_keys` it counts each tile's digits into `places`. With them, and with `places` summed, it
/// moves the pairs.
template <class Key>
struct RadixPassKernel {
  static constexpr char const* label = "trowel::core::radix_pass";
  Key const* keys;
  int const* values;
  Key* sorted_keys;
  int* sorted_values;
  int* places;  ///< digit by tile
  std::int64_t count, keys_per_thread;
  int shift, digits;

  /// Padded, so that the threads' counters of one digit fall into different banks.
  KOKKOS_FUNCTION int row_length() const { return digits + 1; }
  KOKKOS_FUNCTION std::size_t scratch_bytes() const {
    return sizeof(int) * SortShape::threads * row_length();
  }

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    int* const counters = team_scratch<int>(team, scratch_bytes());
    int* const own = counters + team.team_rank() * row_length();
    std::int64_t const begin =
        (std::int64_t{team.league_rank()} * SortShape::threads + team.team_rank()) * keys_per_thread;
    std::int64_t const end = begin + keys_per_thread < count ? begin + keys_per_thread : count;
    int const low_bit = shift, mask = digits - 1;

    for (int digit = 0; digit <= mask; ++digit) own[digit] = 0;
    for (std::int64_t i = begin; i < end; ++i) ++own[(keys[i] >> low_bit) & mask];
    team.team_barrier();

    for (int digit = team.team_rank(); digit <= mask; digit += SortShape::threads) {
      int& tile_place = places[std::int64_t{digit} * team.league_size() + team.league_rank()];
      int place = sorted_keys ? tile_place : 0;
      for (int thread = 0; thread < SortShape::threads; ++thread) {
        int& counter = counters[thread * row_length() + digit];
        int const seen = counter;
        counter = place;
        place += seen;
      }
      if (!sorted_keys) tile_place = place;
    }
    if (!sorted_keys) return;
    team.team_barrier();

    for (std::int64_t i = begin; i < end; ++i) {
      Key const key = keys[i];
      int const value = values[i], place = own[(key >> low_bit) & mask]++;
      sorted_keys[place] = key;
      sorted_values[place] = value;
    }
  }
};

/// Without `positions` it counts each piece's flags into `places`. With them, and with `places` summed, it
/// lists the flags.
struct ListFlagsKernel {
  static constexpr char const* label = "trowel::core::list_flags";
  static constexpr std::int64_t piece_length = on_gpu ? 16 : 4096;
  bool const* flags;
  std::int64_t count;
  int* places;
  int* positions;

  KOKKOS_FUNCTION void operator()(std::int64_t piece) const {
    std::int64_t const begin = piece * piece_length;
    std::int64_t const end = begin + piece_length < count ? begin + piece_length : count;
    if (positions) {
      // Each position is written until a flag keeps it, which spares a branch that cannot be predicted.
      int const last = places[piece + 1];
      for (std::int64_t i = begin, place = places[piece]; place < last; place += flags[i++])
        positions[place] = static_cast<int>(i);
    } else {
      int set = 0;
      for (std::int64_t i = begin; i < end; ++i) set += flags[i];
      places[piece] = set;
    }
  }
};

namespace {
template <class Key>
void radix_sort(Queue const& queue, Key* keys, std::size_t key_count, Span<int> const& values, int key_bits) {
  if (key_count != values.size() || key_count > std::size_t{std::numeric_limits<int>::max()}) {
    throw InvalidArgument(
        fmt::format("trowel: sorting needs as many keys as values, fewer than 2^31; got {} and {}", key_count,
                    values.size()));
  }
  auto const count = static_cast<std::int64_t>(key_count);
  if (count < 2 || key_bits == 0) return;
  int const passes = ceil_div(key_bits, SortShape::max_digit_bits), digit_bits = ceil_div(key_bits, passes);
  std::int64_t const keys_per_thread = SortShape::keys_per_thread(queue, count);
  std::int64_t const tiles = ceil_div(count, keys_per_thread * SortShape::threads);
  auto const places = allocate<int>(queue, "trowel::core::sort_places", tiles << digit_bits);
  auto const spare_keys = allocate<Key>(queue, "trowel::core::sort_keys", count);
  auto const spare_values = allocate<int>(queue, "trowel::core::sort_values", count);

  Key* const key_arrays[] = {keys, spare_keys.data()};
  int* const value_arrays[] = {values.data(), spare_values.data()};
  for (int pass = 0; pass < passes; ++pass) {
    int const in = pass % 2, out = 1 - in;
    RadixPassKernel<Key> kernel{key_arrays[in],    value_arrays[in],  nullptr,
                                value_arrays[out], places.data(),     count,
                                keys_per_thread,   pass * digit_bits, 1 << digit_bits};
    TeamShape const shape{tiles, SortShape::threads, 1, kernel.scratch_bytes()};
    launch_teams(queue, shape, kernel);
    launch_scan(queue, tiles << digit_bits, ExclusiveSumKernel{places.data()});
    kernel.sorted_keys = key_arrays[out];
    launch_teams(queue, shape, kernel);
  }
  if (passes % 2 == 1) {
    copy_bytes_on_device(queue, spare_keys.data(), keys, count * sizeof(Key));
    copy_bytes_on_device(queue, spare_values.data(), values.data(), count * sizeof(int));
  }
  queue.fence("trowel::core::sort_by_key");
}
}  // namespace

void sort_by_key(Queue const& queue, Span<int> const& keys, Span<int> const& values, int key_bits) {
  radix_sort(queue, keys.data(), keys.size(), values, key_bits);
}

void sort_by_key(Queue const& queue, Span<std::int64_t> const& keys, Span<int> const& values, int key_bits) {
  radix_sort(queue, reinterpret_cast<std::uint64_t*>(keys.data()), keys.size(), values, key_bits);
}

void sort_by_key(Queue const& queue, Span<std::uint64_t> const& keys, Span<int> const& values, int key_bits) {
  radix_sort(queue, keys.data(), keys.size(), values, key_bits);
}

Span<int> positions_of(Queue const& queue, char const* label, Span<bool const> const& flags) {
  auto const count = static_cast<std::int64_t>(flags.size());
  std::int64_t const pieces = ceil_div(count, ListFlagsKernel::piece_length);
  // One piece more, which is empty, receives the total.
  auto const places = allocate<int>(queue, "trowel::core::flag_places", pieces + 1);
  launch(queue, pieces + 1, ListFlagsKernel{flags.data(), count, places.data(), nullptr});
  launch_scan(queue, pieces + 1, ExclusiveSumKernel{places.data()});
  int total = 0;
  copy_bytes_to_host(queue, places.data() + pieces, &total, sizeof(total));
  queue.fence("trowel::core::count_flags");

  auto positions = allocate<int>(queue, label, total);
  if (total > 0) launch(queue, pieces, ListFlagsKernel{flags.data(), count, places.data(), positions.data()});
  queue.fence("trowel::core::list_flags");
  return positions;
}
}  // namespace trowel::detail
