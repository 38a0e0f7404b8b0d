#pragma once
#include <fields/detail/run_record.hpp>
#include <trowel/core/detail/cache_hints.hpp>

namespace trowel::detail {
struct CopyRecord : RunRecord<2> {
  static constexpr int source = 0, destination = 1;

  KOKKOS_FUNCTION static CopyRecord of(ItemEntry entry) { return {{entry.record(), entry.details()}}; }

  /// For a contiguous pair: the widest unit that is aligned on both sides at once, leaving out the ends.
  KOKKOS_FORCEINLINE_FUNCTION int shared_unit(std::uint64_t const* words) const {
    return common_alignment(words[address_at(source)] ^ words[address_at(destination)]);
  }
};

KOKKOS_FORCEINLINE_FUNCTION void copy_unit(char* to, char const* from, int bytes) {
  with_unit(bytes, [&](auto unit) {
    *reinterpret_cast<decltype(unit)*>(to) = *reinterpret_cast<decltype(unit) const*>(from);
  });
}

template <int Capacity>
struct FusedCopyKernel {
  static constexpr char const* label = "trowel::fields::copy";
  ItemTable<Capacity> table;
  bool past_cache;

  static std::int64_t tiles(CopyRecord const& item, std::uint64_t const* words) {
    if (item.rank > 0) return ceil_div(item.bytes(words) / item.unit(words), words_per_tile);
    std::int64_t const lead = line_offset(item.run_address(words, CopyRecord::destination, 0));
    return ceil_div(lead + item.bytes(words), words_per_tile * item.shared_unit(words));
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t i) const {
    if constexpr (on_gpu) {
      TileThread const place = table.locate(i);
      CopyRecord const item = CopyRecord::of(place.entry);
      if (item.rank == 0) {
        return with_unit(item.shared_unit(table.words), [&](auto unit) { copy_words(item, place, unit); });
      }
      int const unit = item.unit(table.words);
      item.for_each_unit(table.words, place, unit, [&](std::int64_t run, std::int64_t offset) {
        copy_unit(to(item, run) + offset, from(item, run) + offset, unit);
      });
    } else {
      for (int item = 0; item < table.items; ++item) copy_share(item, static_cast<int>(i));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION char const* from(CopyRecord const& item, std::int64_t run) const {
    return item.run_address(table.words, CopyRecord::source, run);
  }
  KOKKOS_FORCEINLINE_FUNCTION char* to(CopyRecord const& item, std::int64_t run) const {
    return item.run_address(table.words, CopyRecord::destination, run);
  }

  template <class Unit>
  KOKKOS_FORCEINLINE_FUNCTION void copy_words(CopyRecord const& item, TileThread const& place, Unit) const {
    constexpr std::int64_t unit = sizeof(Unit), step = block_size * unit;
    char const* const source = from(item, 0);
    char* const destination = to(item, 0);
    std::int64_t const bytes = item.run_bytes(table.words);
    std::int64_t const first = place.position(0) * unit - line_offset(destination);
    if (first >= 0 && first + (words_per_thread - 1) * step + unit <= bytes) {
      Unit words[words_per_thread];  // All loads are in flight before the first store.
      TROWEL_UNROLL
      for (int k = 0; k < words_per_thread; ++k)
        words[k] = *reinterpret_cast<Unit const*>(source + first + k * step);
      TROWEL_UNROLL
      for (int k = 0; k < words_per_thread; ++k)
        *reinterpret_cast<Unit*>(destination + first + k * step) = words[k];
      return;
    }
    for (std::int64_t at = first; at < math::min(first + words_per_thread * step, bytes); at += step) {
      if (at >= 0 && at + unit <= bytes) {
        copy_unit(destination + at, source + at, unit);
      } else {
        for (std::int64_t b = math::max(at, 0); b < math::min(at + unit, bytes); ++b)
          destination[b] = source[b];
      }
    }
  }

  KOKKOS_FUNCTION void copy_share(int index, int thread) const {
    CopyRecord const item = CopyRecord::of(table.entry(index));
    int const unit = item.unit(table.words);
    ThreadShare const units = table.share(item.bytes(table.words) / unit, unit, index, thread);
    item.for_each_piece(table.words, units.begin * unit, units.end * unit,
                        [&](std::int64_t run, std::int64_t offset, std::int64_t length) {
                          if (length == unit)
                            return copy_unit(to(item, run) + offset, from(item, run) + offset, unit);
                          stream_copy(to(item, run) + offset, from(item, run) + offset, length, past_cache);
                        });
  }
};
}  // namespace trowel::detail
