#pragma once
#include <fields/detail/fill_record.hpp>
#include <trowel/fields/detail/array.hpp>

namespace trowel::detail {
/// The FillRecord of an array's first row; then the stride of rows, and the two PartRows of its entities.
struct GroupFillRecord : FillRecord {
  KOKKOS_FUNCTION int row_stride_at() const { return pattern_end(); }
  KOKKOS_FUNCTION int part_offsets_at(int kind) const { return pattern_end() + 1 + kind; }
  KOKKOS_FUNCTION int part_bases_at() const { return pattern_end() + 3; }
  KOKKOS_FUNCTION int group_end() const { return pattern_end() + 4; }

  void write_rows(std::uint64_t* words, std::int64_t stride, EntityRows const& rows) const {
    words[row_stride_at()] = stride;
    for (int kind = 0; kind < 2; ++kind) {
      words[part_offsets_at(kind)] = reinterpret_cast<std::uintptr_t>(rows.parts[kind].offsets);
    }
    words[part_bases_at()] = rows.parts[0].base | std::uint64_t{rows.parts[1].base} << 32;
  }

  KOKKOS_FORCEINLINE_FUNCTION int row_unit(std::uint64_t const* words) const {
    return common_alignment(unit(words) | words[row_stride_at()]);
  }
};

struct GroupMembers {
  int const* indices;
  std::int64_t count;
};

template <int Capacity>
struct GroupFillKernel {
  static constexpr char const* label = "trowel::fields::fill_group";
  ItemTable<Capacity> table;
  bool past_cache;  ///< not used: rows are too short
  GroupMembers members;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t i) const {
    if constexpr (on_gpu) {
      TileThread const place = table.locate(i);
      GroupFillRecord const item{FillRecord::of(place.entry)};
      int const unit = item.row_unit(table.words);
      std::int64_t const units = item.bytes(table.words) / unit;
      for (int k = 0; k < words_per_thread; ++k) {
        std::int64_t const member = place.position(k) / units;
        if (member < members.count)
          fill_unit(item, unit, place.position(k) % units * unit, {member, member + 1});
      }
    } else {
      for (int item = 0; item < table.items; ++item) fill_share(item, static_cast<int>(i));
    }
  }

  KOKKOS_FUNCTION void fill_share(int index, int thread) const {
    constexpr int rows_in_cache = 128;
    GroupFillRecord const item{FillRecord::of(table.entry(index))};
    int const unit = item.row_unit(table.words);
    std::int64_t const row_bytes = item.bytes(table.words);
    ThreadShare const share = table.share(members.count, row_bytes, index, thread);
    for (std::int64_t first = share.begin; first < share.end; first += rows_in_cache) {
      for (std::int64_t byte = 0; byte < row_bytes; byte += unit) {
        fill_unit(item, unit, byte, {first, math::min(first + rows_in_cache, share.end)});
      }
    }
  }

  /// Writes one unit of each row that belongs to some members.
  KOKKOS_FORCEINLINE_FUNCTION void fill_unit(GroupFillRecord const& item, int unit, std::int64_t byte,
                                             ThreadShare const& share) const {
    std::int64_t const run = byte / item.run_bytes(table.words), offset = byte % item.run_bytes(table.words);
    char* const first_row = item.run_address(table.words, 0, run) + offset;
    WideWord const word = item.pattern(table.words, offset % item.value_bytes);
    std::uint64_t const stride = table.words[item.row_stride_at()];
    for (std::int64_t member = share.begin; member < share.end; ++member) {
      int const entity = members.indices[member];
      store_unit(first_row + entity * stride, word, unit);
      for (int kind = 0; kind < 2; ++kind) {
        PartRows const parts{as_pointer<std::uint32_t const>(table.words[item.part_offsets_at(kind)]),
                             static_cast<std::uint32_t>(table.words[item.part_bases_at()] >> 32 * kind)};
        if (!parts.offsets) continue;
        for (std::uint32_t row = parts.first(entity), end = parts.first(entity + 1); row < end; ++row) {
          store_unit(first_row + row * stride, word, unit);
        }
      }
    }
  }
};
}  // namespace trowel::detail
