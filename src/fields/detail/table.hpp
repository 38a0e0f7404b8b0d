// The work of a fused launch, packed into the kernel's arguments so that nothing is allocated or copied.
#pragma once
#include <trowel/core/detail/launch.hpp>
#include <trowel/core/math.hpp>

#include <cstdint>

namespace trowel::detail {
/// The widest load and store of a GPU thread.
struct alignas(16) WideWord {
  std::uint64_t low, high;
};

/// A GPU block works on one tile of one item, and each of its threads on this many words.
inline constexpr int words_per_thread = 4;
inline constexpr int words_per_tile = block_size * words_per_thread;

/// The tiles of a contiguous array count from the start of a cache line, so that warps write whole lines.
inline constexpr int gpu_line_bytes = 128;

KOKKOS_FORCEINLINE_FUNCTION int line_offset(char const* data) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(data) % gpu_line_bytes);
}

/// A launch takes longer with more bytes of arguments, so short lists get a short table.
inline constexpr int short_table_words = 96;
inline constexpr int long_table_words = max_kernel_bytes / sizeof(std::uint64_t) - 8;

/// One word of an item: where its tiles and its record begin, and 16 bits for the kernel's own use.
struct ItemEntry {
  std::uint64_t bits;

  static ItemEntry of(std::uint64_t first_tile, std::uint64_t record, std::uint64_t details) {
    return {(first_tile & 0xffffffff) | record << 32 | details << 48};
  }
  KOKKOS_FUNCTION std::uint32_t first_tile() const { return static_cast<std::uint32_t>(bits); }
  KOKKOS_FUNCTION int record() const { return static_cast<std::uint16_t>(bits >> 32); }
  KOKKOS_FUNCTION int details() const { return static_cast<int>(bits >> 48); }
};

/// A GPU thread's item, and its place in it.
struct TileThread {
  ItemEntry entry;
  std::uint32_t tile;
  int thread;

  /// Of the thread's k-th word or unit.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t position(int k) const {
    return std::int64_t{tile} * words_per_tile + k * block_size + thread;
  }
};

struct ThreadShare {
  std::int64_t begin, end;
};

/// The items' records, of any length, then their entries.
template <int Capacity>
struct ItemTable {
  int items, first_entry, cpu_threads;
  std::uint64_t words[Capacity];

  KOKKOS_FORCEINLINE_FUNCTION ItemEntry entry(int item) const { return {words[first_entry + item]}; }

  KOKKOS_FORCEINLINE_FUNCTION TileThread locate(std::uint64_t gpu_thread) const {
    auto const tile = static_cast<std::uint32_t>(gpu_thread / block_size);
    int low = 0;
    for (int count = items; count > 1; count -= count / 2) {
      if (entry(low + count / 2).first_tile() <= tile) low += count / 2;
    }
    return {entry(low), tile - entry(low).first_tile(), static_cast<int>(gpu_thread % block_size)};
  }

  /// The part of an item's `count` things that a CPU thread takes. Every thread takes an equal part of a long
  /// item, the one that it has in cache from the caller's own loops. Short items go round.
  KOKKOS_FUNCTION ThreadShare share(std::int64_t count, std::int64_t bytes_each, int item,
                                    int cpu_thread) const {
    constexpr std::int64_t least_bytes = 4096;
    std::int64_t const parts = math::clamp(count * bytes_each / least_bytes, 1, cpu_threads);
    std::int64_t const part = parts == cpu_threads ? cpu_thread : (cpu_thread + item) % cpu_threads;
    if (part >= parts) return {0, 0};
    return {count * part / parts, count * (part + 1) / parts};
  }
};
}  // namespace trowel::detail
