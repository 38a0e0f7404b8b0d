// The work of a fused launch, packed into the kernel's arguments so that nothing is allocated or copied.
#pragma once
#include <trowel/core/detail/launch.hpp>
#include <trowel/core/math.hpp>

#include <cstdint>
#include <cstring>

namespace trowel::detail {
/// The widest load and store of a GPU thread.
struct alignas(16) WideWord {
  std::uint64_t low, high;
};

/// A GPU block works on one tile of one item, and each of its threads on this many words.
inline constexpr int words_per_thread = 4;
inline constexpr int words_per_tile = block_size * words_per_thread;

/// A launch takes longer with more bytes of arguments, so short lists get a short table.
inline constexpr int short_table = 96;
inline constexpr int long_table = max_kernel_bytes / sizeof(std::uint64_t) - 8;

/// One word of an item: where its tiles and its record begin, and 16 bits for the kernel's own use.
struct ItemEntry {
  std::uint64_t bits;

  KOKKOS_FUNCTION std::uint32_t first_tile() const { return static_cast<std::uint32_t>(bits); }
  KOKKOS_FUNCTION int record() const { return static_cast<std::uint16_t>(bits >> 32); }
  KOKKOS_FUNCTION int details() const { return static_cast<int>(bits >> 48); }
};

/// The items' records, of any length, then their entries.
template <int Capacity>
struct ItemTable {
  int items, first_entry;
  std::uint64_t words[Capacity];

  KOKKOS_FORCEINLINE_FUNCTION ItemEntry entry(int item) const { return {words[first_entry + item]}; }

  KOKKOS_FORCEINLINE_FUNCTION ItemEntry entry_of_tile(std::uint32_t tile) const {
    int low = 0;
    for (int count = items; count > 1; count -= count / 2) {
      if (entry(low + count / 2).first_tile() <= tile) low += count / 2;
    }
    return entry(low);
  }
};

/// Collects the items of one launch.
class ItemTableBuilder {
 public:
  /// A record has at least three words.
  static constexpr int max_items = long_table / 4;

  int items() const { return items_; }
  bool has_room(int record_words) const { return length_ + record_words + items_ + 1 <= long_table; }

  /// Returns the new item's record, for the caller to write.
  std::uint64_t* add(int record_words, std::int64_t tiles, int details) {
    entries_[items_++] = static_cast<std::uint32_t>(tiles_) | static_cast<std::uint64_t>(length_) << 32 |
                         static_cast<std::uint64_t>(details) << 48;
    tiles_ += tiles;
    length_ += record_words;
    return records_ + length_ - record_words;
  }

  /// Launches `Kernel<Capacity>{table, cpu_threads, extras...}` and starts an empty table.
  template <template <int> class Kernel, class... Extras>
  void launch(Queue const& queue, Extras const&... extras) {
    if (items_ == 0) return;
    if constexpr (on_gpu) {
      if (length_ + items_ <= short_table) return launch_sized<Kernel, short_table>(queue, extras...);
    }
    launch_sized<Kernel, long_table>(queue, extras...);
  }

 private:
  template <template <int> class Kernel, int Capacity, class... Extras>
  void launch_sized(Queue const& queue, Extras const&... extras) {
    int const cpu_threads = on_gpu ? 0 : queue.space().concurrency();
    Kernel<Capacity> kernel{{items_, length_, {}}, cpu_threads, extras...};
    std::memcpy(kernel.table.words, records_, length_ * sizeof(std::uint64_t));
    std::memcpy(kernel.table.words + length_, entries_, items_ * sizeof(std::uint64_t));
    detail::launch(queue, on_gpu ? tiles_ * block_size : cpu_threads, kernel);
    items_ = length_ = 0;
    tiles_ = 0;
  }

  int items_ = 0, length_ = 0;
  std::int64_t tiles_ = 0;
  std::uint64_t records_[long_table], entries_[max_items];
};

struct ThreadShare {
  std::int64_t begin, end;
};

/// The part of `count` things that a CPU thread takes of an item. Every thread takes an equal part of a long
/// item, the one that it has in cache from the caller's own loops. Short items go round.
KOKKOS_INLINE_FUNCTION ThreadShare cpu_share(std::int64_t count, std::int64_t least, int item, int thread,
                                             int threads) {
  std::int64_t const parts = math::clamp(count / least, 1, threads);
  std::int64_t const part = parts == threads ? thread : (thread + item) % threads;
  if (part >= parts) return {0, 0};
  return {count * part / parts, count * (part + 1) / parts};
}
}  // namespace trowel::detail
