// Numbers the slots of a composition.
#pragma once
#include <trowel/core/csr_arrays.hpp>
#include <trowel/materials/detail/map_index.hpp>

namespace trowel::detail {
/// The materials that each cell is to hold.
struct NextComposition {
  CsrArrays rows;
  int const* environment_of_material;
  int materials;

  /// The cell's least material above `after`, or `materials` if there is none.
  KOKKOS_FUNCTION int next(int cell, int after) const {
    int least = materials;
    if (cell >= rows.rows()) return least;
    for (std::int64_t k = rows.offsets(cell); k < rows.offsets(cell + 1); ++k) {
      if (rows.entries(k) > after && rows.entries(k) < least) least = rows.entries(k);
    }
    return least;
  }

  /// Calls `visit(material, environment, is_first, is_last)` by rising id; first and last of its environment.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_material(int cell, Visit const& visit) const {
    int previous_environment = -1;
    for (int material = next(cell, -1); material < materials;) {
      int const following = next(cell, material), environment = environment_of_material[material];
      visit(material, environment, environment != previous_environment,
            following == materials || environment_of_material[following] != environment);
      previous_environment = environment;
      material = following;
    }
  }
};

struct FindBadRowKernel {
  static constexpr char const* label = "trowel::materials::find_bad_row";
  CsrArrays rows;
  int materials;

  KOKKOS_FUNCTION void operator()(std::int64_t cell, std::int64_t& first_bad) const {
    std::int64_t const begin = rows.offsets(cell), end = rows.offsets(cell + 1);
    bool bad = begin < 0 || end < begin || end > static_cast<std::int64_t>(rows.entries.size());
    for (std::int64_t k = begin; k < end && !bad; ++k) {
      bad = rows.entries(k) < 0 || rows.entries(k) >= materials;
      for (std::int64_t j = begin; j < k; ++j) bad |= rows.entries(j) == rows.entries(k);
    }
    if (bad && cell < first_bad) first_bad = cell;
  }
};

/// Runs over the cells and one more. One sum counts the environments' partials in its low half, and the
/// materials' in its high half.
struct OffsetPartialsKernel {
  static constexpr char const* label = "trowel::materials::offset_partials";
  using value_type = std::uint64_t;
  NextComposition composition;
  int cells;
  std::uint32_t* environment_offsets;
  int* material_offsets;
  std::uint64_t* total;

  KOKKOS_FUNCTION void operator()(std::int64_t cell, std::uint64_t& sum, bool is_final) const {
    std::uint64_t environments = 0, material_partials = 0;
    if (cell < cells) {
      composition.for_each_material(static_cast<int>(cell), [&](int, int, bool is_first, bool is_last) {
        environments += is_first;
        material_partials += !(is_first && is_last);
      });
    }
    if (is_final) {
      environment_offsets[cell] =
          (cells + static_cast<std::uint32_t>(sum)) | (environments == 1 ? sole_environment_bit : 0);
      if (material_offsets) material_offsets[cell] = static_cast<int>(sum >> 32);
      if (cell == cells) *total = sum;
    }
    sum += (environments > 1 ? environments : 0) + (material_partials << 32);
  }
};

struct TagSlotsKernel {
  static constexpr char const* label = "trowel::materials::tag_slots";
  NextComposition composition;
  MapIndex map;
  SlotTag* tags;
  int* cell_of_partial;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    int const cell = static_cast<int>(i);
    int environment_slot = map.environment_slots(cell).begin;
    int material_slot = map.material_partials(cell).begin;
    auto const set = [&](int slot, int tag) {
      tags[slot] = static_cast<SlotTag>(tag);
      if (slot != cell) cell_of_partial[slot - map.cells] = cell;
    };
    tags[cell] = no_constituent;
    composition.for_each_material(cell, [&](int material, int environment, bool is_first, bool is_last) {
      if (is_first) set(environment_slot++, is_last ? material : flip_environment_tag(environment));
      if (!(is_first && is_last)) set(material_slot++, material);
    });
  }
};
}  // namespace trowel::detail
