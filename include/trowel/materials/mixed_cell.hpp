#pragma once
#include <trowel/materials/detail/slot_sequences.hpp>

namespace trowel {
/// One cell and what it holds, inside a kernel. It may be empty, pure or mixed.
///
/// Its sequences give Slots by rising id to a range-based `for`. Those of environments() and of one
/// environment's materials also have `size()` and `[]`.
class MixedCell {
 public:
  /// For Trowel's own use.
  KOKKOS_FORCEINLINE_FUNCTION MixedCell(detail::MapIndex const& map, int cell)
      : MixedCell(map, cell, map.offsets_of(cell)) {}
  KOKKOS_FORCEINLINE_FUNCTION MixedCell(detail::MapIndex const& map, int cell, detail::CellOffsets offsets)
      : map_(map), cell_(cell), environments_(offsets.environment_slots(cell)) {}

  KOKKOS_FORCEINLINE_FUNCTION int index() const { return cell_; }

  KOKKOS_FORCEINLINE_FUNCTION bool is_empty() const { return environments_.begin == environments_.end; }
  /// Whether the cell holds exactly one material.
  KOKKOS_FORCEINLINE_FUNCTION bool is_pure() const { return material_count() == 1; }
  /// Whether the cell holds several materials.
  KOKKOS_FORCEINLINE_FUNCTION bool is_mixed() const { return material_count() > 1; }

  KOKKOS_FORCEINLINE_FUNCTION int material_count() const {
    detail::SlotInterval const partials = map_.material_partials(cell_);
    int count = environments_.size() + partials.size();
    if (partials.begin < partials.end) {
      for (Slot const slot : environments()) count -= slot.material() < 0;
    }
    return count;
  }

  KOKKOS_FORCEINLINE_FUNCTION detail::SlotRun environments() const { return {map_, cell_, environments_}; }

  /// The materials of all environments.
  KOKKOS_FORCEINLINE_FUNCTION detail::MaterialSequence materials() const {
    return {map_, cell_, environments_, map_.material_partials(cell_)};
  }

  /// The materials of one of this cell's environments; none if the slot is false.
  KOKKOS_FORCEINLINE_FUNCTION detail::SlotRun materials(Slot environment) const {
    detail::SlotInterval slots{environment.index(), environment.index() + (environment ? 1 : 0)};
    if (environment && environment.material() < 0) {
      slots = map_.material_partials(cell_);
      while (map_.environment(map_.tags[slots.begin]) != environment.environment()) ++slots.begin;
      while (map_.environment(map_.tags[slots.end - 1]) != environment.environment()) --slots.end;
    }
    return {map_, cell_, slots};
  }

  /// The slot of the environment with this id; false if the cell lacks it.
  KOKKOS_FORCEINLINE_FUNCTION Slot find_environment(int environment) const {
    for (Slot const slot : environments()) {
      if (slot.environment() == environment) return slot;
    }
    return {};
  }

  /// The slot of the material with this id; false if the cell lacks it.
  KOKKOS_FORCEINLINE_FUNCTION Slot find_material(int material) const {
    int const slot = map_.find_material(cell_, material);
    return slot >= 0 ? map_.slot(slot, cell_, material) : Slot();
  }

 private:
  detail::MapIndex map_;
  int cell_;
  detail::SlotInterval environments_;
};
}  // namespace trowel
