#pragma once
#include <fields/detail/fill_record.hpp>
#include <trowel/core/detail/cache_hints.hpp>

namespace trowel::detail {
template <int Capacity>
struct FusedFillKernel {
  static constexpr char const* label = "trowel::fields::fill";
  ItemTable<Capacity> table;
  bool past_cache;

  static std::int64_t tiles(FillRecord const& item, std::uint64_t const* words) {
    if (item.rank > 0) return ceil_div(item.bytes(words) / item.unit(words), words_per_tile);
    std::int64_t const bytes = line_offset(item.run_address(words, 0, 0)) + item.bytes(words);
    return ceil_div(bytes, item.period() * words_per_tile * sizeof(WideWord)) * item.period();
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t i) const {
    if constexpr (on_gpu) {
      TileThread const place = table.locate(i);
      FillRecord const item = FillRecord::of(place.entry);
      if (item.rank == 0) return fill_words(item, place);
      int const unit = item.unit(table.words);
      item.for_each_unit(table.words, place, unit, [&](std::int64_t run, std::int64_t offset) {
        store_unit(item.run_address(table.words, 0, run) + offset,
                   item.pattern(table.words, offset % item.value_bytes), unit);
      });
    } else {
      for (int item = 0; item < table.items; ++item) fill_share(item, static_cast<int>(i));
    }
  }

  /// A thread's words of a contiguous array lie whole periods apart, so that it stores the same to each.
  KOKKOS_FORCEINLINE_FUNCTION void fill_words(FillRecord const& item, TileThread const& place) const {
    char* const data = item.run_address(table.words, 0, 0);
    std::int64_t const bytes = item.run_bytes(table.words);
    int const lead = line_offset(data);
    unsigned const period = item.period(), column = place.tile % period * block_size + place.thread;
    std::int64_t const step = period * block_size * sizeof(WideWord);
    std::int64_t offset = place.tile / period * words_per_thread * step + column * 16 - lead;
    WideWord const word = item.pattern(
        table.words, (column * 16 + gpu_line_bytes * item.value_bytes - lead) % item.value_bytes);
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

  KOKKOS_FUNCTION void fill_share(int index, int thread) const {
    FillRecord const item = FillRecord::of(table.entry(index));
    ThreadShare const values =
        table.share(item.bytes(table.words) / item.value_bytes, item.value_bytes, index, thread);
    int const unit = item.unit(table.words);
    WideWord const word = item.pattern(table.words, 0);
    item.for_each_piece(table.words, values.begin * item.value_bytes, values.end * item.value_bytes,
                        [&](std::int64_t run, std::int64_t offset, std::int64_t length) {
                          char* const data = item.run_address(table.words, 0, run) + offset;
                          if (length == unit && offset == 0) return store_unit(data, word, unit);
                          fill_piece(item, data, length);
                        });
  }

  /// Writes one value, then copies what is written, in pieces that double up to what stays in the L1 cache.
  KOKKOS_FUNCTION void fill_piece(FillRecord const& item, char* data, std::int64_t bytes) const {
    constexpr std::int64_t longest_piece = 16384;
    memcpy(data, &table.words[item.runs_end()], item.value_bytes);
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
