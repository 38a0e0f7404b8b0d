// A cell travels as one record: its materials by rising id, then for each item its own value and its partial
// ones. Equal compositions have equal slots, so no value needs a tag.
#pragma once
#include <materials/detail/move_kernel.hpp>
#include <trowel/materials/detail/change_links.hpp>

namespace trowel::detail::ghosts {
struct Records {
  int const* cells;  ///< of each record
  char* data;
  std::int64_t record_bytes;
  int most_materials;  ///< a shorter list ends with `no_constituent`

  KOKKOS_FUNCTION char* at(std::int64_t row) const { return data + row * record_bytes; }
  KOKKOS_FUNCTION SlotTag* materials(std::int64_t row) const { return reinterpret_cast<SlotTag*>(at(row)); }
};

/// Where an item's values lie in memory and in a record. Strides count bytes.
struct ItemLayout {
  char* data;
  std::int64_t row_stride, column_stride, columns, value_bytes, offset;
  std::uint8_t unit;  ///< 8, 4 or 1: divides the address and all the sizes
  bool has_environments, has_materials;
};

struct MostPartialsKernel {
  static constexpr char const* label = "trowel::materials::most_partials";
  MapIndex map;
  int const* cells;

  KOKKOS_FUNCTION void operator()(std::int64_t row, int& most) const {
    int const cell = cells[row];
    most = math::max(most, map.environment_partials(cell).size() + map.material_partials(cell).size());
  }
};

struct PackMaterialsKernel {
  static constexpr char const* label = "trowel::materials::pack_materials";
  MapIndex map;
  Records records;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    SlotTag* const list = records.materials(row);
    int count = 0;
    for (Slot const slot : MixedCell(map, records.cells[row]).materials()) {
      list[count++] = static_cast<SlotTag>(slot.material());
    }
    if (count < records.most_materials) list[count] = no_constituent;
  }
};

/// Runs over the items of each record.
struct CopyRecordsKernel {
  static constexpr char const* label = "trowel::materials::copy_records";
  static constexpr int most_items = 56;
  MapIndex map;
  Records records;
  bool is_packing;
  int count;
  ItemLayout items[most_items];

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    std::int64_t const row = i / count, cell = records.cells[row];
    ItemLayout const& item = items[i - row * count];
    char* place = records.at(row) + item.offset;
    auto const copy = [&](char* values, std::int64_t bytes) {
      char *const to = is_packing ? place : values, *const from = is_packing ? values : place;
      if (item.unit == 8) copy_slot_units<std::uint64_t>(to, from, bytes);
      if (item.unit == 4) copy_slot_units<std::uint32_t>(to, from, bytes);
      if (item.unit == 1) copy_slot_units<char>(to, from, bytes);
      place += bytes;
    };
    auto const copy_partials = [&](SlotInterval slots) {
      copy(item.data + slots.begin * item.row_stride, slots.size() * item.value_bytes);
    };
    for (std::int64_t column = 0; column < item.columns; ++column) {
      copy(item.data + cell * item.row_stride + column * item.column_stride, item.value_bytes);
    }
    if (item.has_environments) copy_partials(map.environment_partials(static_cast<int>(cell)));
    if (item.has_materials) copy_partials(map.material_partials(static_cast<int>(cell)));
  }
};

/// Calls `visit(material, leaves)` for each material that a ghost holds and its record lacks, or the reverse.
template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_difference(MapIndex const& map, Records const& records,
                                                     std::int64_t row, Visit const& visit) {
  SlotTag const* const wanted = records.materials(row);
  auto held = MixedCell(map, records.cells[row]).materials();
  for (int k = 0; k < records.most_materials && wanted[k] != no_constituent; ++k) {
    for (; held != held.end() && (*held).material() < wanted[k]; ++held) visit((*held).material(), true);
    if (held != held.end() && (*held).material() == wanted[k]) {
      ++held;
    } else {
      visit(wanted[k], false);
    }
  }
  for (; held != held.end(); ++held) visit((*held).material(), true);
}

struct CountDifferencesKernel {
  static constexpr char const* label = "trowel::materials::count_differences";
  MapIndex map;
  Records records;

  KOKKOS_FUNCTION void operator()(std::int64_t row, std::int64_t& count) const {
    for_each_difference(map, records, row, [&](int, bool) { ++count; });
  }
};

struct LinkDifferencesKernel {
  static constexpr char const* label = "trowel::materials::link_differences";
  MapIndex map;
  Records records;
  ChangeLinks changes;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    for_each_difference(map, records, row, [&](int material, bool leaves) {
      changes.add(records.cells[row], material, leaves);
    });
  }
};
}  // namespace trowel::detail::ghosts
