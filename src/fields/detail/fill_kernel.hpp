#pragma once
#include <fields/detail/stream_copy.hpp>
#include <fields/detail/table.hpp>

namespace trowel::detail {
/// An item's record: its address, the bytes of a run, an extent and a stride per axis, then its pattern.
/// The pattern repeats the value so far that 16 bytes can be read from any of the value's bytes on.
struct FillRecord {
  int first, value_bytes, rank;

  KOKKOS_FUNCTION static FillRecord of(ItemEntry entry) {
    return {entry.record(), entry.details() % 256 + 1, entry.details() / 256};
  }
  int details() const { return rank * 256 + value_bytes - 1; }

  KOKKOS_FUNCTION int address() const { return first; }
  KOKKOS_FUNCTION int run_bytes() const { return first + 1; }
  KOKKOS_FUNCTION int extent(int axis) const { return first + 2 + 2 * axis; }
  KOKKOS_FUNCTION int stride(int axis) const { return extent(axis) + 1; }
  KOKKOS_FUNCTION int pattern() const { return extent(rank); }
  KOKKOS_FUNCTION int end() const { return pattern() + (value_bytes - 1) / 8 + 3; }

  /// The pattern repeats after this many blocks' worth of words: the odd factor of the value's size.
  KOKKOS_FUNCTION int period() const {
    int odd = value_bytes;
    while (odd % 2 == 0) odd /= 2;
    return odd;
  }
};

/// The largest power of two, up to a word, that divides all the numbers or-ed into `bits`.
KOKKOS_INLINE_FUNCTION int common_alignment(std::uint64_t bits) {
  bits |= sizeof(WideWord);
  return static_cast<int>(bits & (~bits + 1));
}

KOKKOS_FORCEINLINE_FUNCTION void store_unit(char* place, WideWord const& word, int bytes) {
  if (bytes == 16) *reinterpret_cast<WideWord*>(place) = word;
  if (bytes == 8) *reinterpret_cast<std::uint64_t*>(place) = word.low;
  if (bytes == 4) *reinterpret_cast<std::uint32_t*>(place) = static_cast<std::uint32_t>(word.low);
  if (bytes == 2) *reinterpret_cast<std::uint16_t*>(place) = static_cast<std::uint16_t>(word.low);
  if (bytes == 1) *place = static_cast<char>(word.low);
}

template <int Capacity>
struct FillKernel {
  static constexpr char const* label = "trowel::fields::fill";
  ItemTable<Capacity> table;
  int cpu_threads;
  bool past_cache;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t i) const {
    if constexpr (on_gpu) {
      auto const tile = static_cast<std::uint32_t>(static_cast<std::uint64_t>(i) / block_size);
      int const thread = static_cast<int>(static_cast<std::uint64_t>(i) % block_size);
      ItemEntry const entry = table.entry_of_tile(tile);
      FillRecord const item = FillRecord::of(entry);
      if (item.rank == 0) {
        fill_words(item, tile - entry.first_tile(), thread);
      } else {
        fill_units(item, tile - entry.first_tile(), thread);
      }
    } else {
      for (int item = 0; item < table.items; ++item) fill_share(item, static_cast<int>(i));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t at(int word) const {
    return static_cast<std::int64_t>(table.words[word]);
  }

  KOKKOS_FORCEINLINE_FUNCTION char* run_address(FillRecord const& item, std::int64_t run) const {
    std::int64_t address = at(item.address());
    for (int axis = 0; axis + 1 < item.rank; ++axis) {
      address += run % at(item.extent(axis)) * at(item.stride(axis));
      run /= at(item.extent(axis));
    }
    if (item.rank > 0) address += run * at(item.stride(item.rank - 1));
    return reinterpret_cast<char*>(address);  // NOLINT(performance-no-int-to-ptr)
  }

  /// The 16 bytes that start at byte `phase` of the value.
  KOKKOS_FORCEINLINE_FUNCTION WideWord pattern_at(FillRecord const& item, unsigned phase) const {
    unsigned const first = item.pattern() + phase / 8, shift = phase % 8 * 8;
    std::uint64_t const a = table.words[first], b = table.words[first + 1];
    if (shift == 0) return {a, b};
    return {a >> shift | b << (64 - shift), b >> shift | table.words[first + 2] << (64 - shift)};
  }

  /// A thread's words of a contiguous array lie whole periods apart, so that it stores the same to each.
  KOKKOS_FORCEINLINE_FUNCTION void fill_words(FillRecord const& item, std::uint32_t tile, int thread) const {
    char* const data = run_address(item, 0);
    std::int64_t const bytes = at(item.run_bytes());
    // Words are counted from a cache line's start, so that a warp writes whole lines.
    int const lead = static_cast<int>(at(item.address()) % 128);
    unsigned const period = item.period(), column = tile % period * block_size + thread;
    std::int64_t const step = period * block_size * sizeof(WideWord);
    std::int64_t offset = tile / period * words_per_thread * step + column * 16 - lead;
    WideWord const word = pattern_at(item, (column * 16 + 128 * item.value_bytes - lead) % item.value_bytes);
    TROWEL_UNROLL
    for (int k = 0; k < words_per_thread; ++k, offset += step) {
      if (offset >= 0 && offset + 16 <= bytes) {
        *reinterpret_cast<WideWord*>(data + offset) = word;
      } else if (offset > -16) {
        for (std::int64_t b = math::max(-offset, 0); b < math::min(bytes - offset, 16); ++b) {
          data[offset + b] = static_cast<char>((b < 8 ? word.low : word.high) >> b % 8 * 8);
        }
      }
    }
  }

  /// An array with gaps is written in the widest units that all its runs are aligned to.
  KOKKOS_FORCEINLINE_FUNCTION void fill_units(FillRecord const& item, std::uint32_t tile, int thread) const {
    std::uint64_t bits = at(item.address()) | at(item.run_bytes());
    std::int64_t runs = 1;
    for (int axis = 0; axis < item.rank; ++axis) {
      bits |= at(item.stride(axis));
      runs *= at(item.extent(axis));
    }
    int const unit = common_alignment(bits);
    for (int k = 0; k < words_per_thread; ++k) {
      std::int64_t const byte = (std::int64_t{tile} * words_per_tile + k * block_size + thread) * unit;
      std::int64_t const run = byte / at(item.run_bytes()), offset = byte - run * at(item.run_bytes());
      if (run >= runs) return;
      store_unit(run_address(item, run) + offset, pattern_at(item, offset % item.value_bytes), unit);
    }
  }

  KOKKOS_FUNCTION void fill_share(int index, int thread) const {
    FillRecord const item = FillRecord::of(table.entry(index));
    std::int64_t const run_bytes = at(item.run_bytes());
    std::int64_t bytes = run_bytes;
    for (int axis = 0; axis < item.rank; ++axis) bytes *= at(item.extent(axis));
    ThreadShare const values =
        cpu_share(bytes / item.value_bytes, 4096 / item.value_bytes, index, thread, cpu_threads);
    std::int64_t left = (values.end - values.begin) * item.value_bytes;
    std::int64_t run = values.begin * item.value_bytes / run_bytes;
    for (std::int64_t offset = values.begin * item.value_bytes - run * run_bytes; left > 0; offset = 0) {
      std::int64_t const length = math::min(left, run_bytes - offset);
      fill_run(item, run_address(item, run++) + offset, length);
      left -= length;
    }
  }

  /// Writes one value, then copies what is written, in pieces that double up to what stays in the L1 cache.
  KOKKOS_FUNCTION void fill_run(FillRecord const& item, char* data, std::int64_t bytes) const {
    constexpr std::int64_t longest_piece = 16384;
    memcpy(data, &table.words[item.pattern()], item.value_bytes);
    std::int64_t piece = item.value_bytes;
    for (std::int64_t done = piece; done < bytes;) {
      std::int64_t const length = math::min(piece, bytes - done);
      stream_copy(data + done, data, length, past_cache && piece >= longest_piece);
      done += length;
      if (piece < longest_piece) piece = done;
    }
  }
};
}  // namespace trowel::detail
