#pragma once
#include <trowel/materials/detail/slot_sequences.hpp>

namespace trowel {
/// One cell and what it holds, inside a kernel. It may be empty, pure or mixed.
///
/// Its sequences give Slots by rising id to a range-based `for`. Those of environments() and of one
/// environment's materials also have `size()` and `[]`.
class MixedCell {
 public:
  KOKKOS_FORCEINLINE_FUNCTION MixedCell(detail::MapIndex const& map, int cell)
      : map_(map), cell_(cell), environments_(map.environment_slots(cell)) {}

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
    if (material < 0) return {};
    // Most cells are pure, and one load settles those.
    if (int const own = map_.tags[cell_]; own >= 0) return own == material ? map_.slot(cell_, cell_) : Slot();
    for (int slot = environments_.begin; slot < environments_.end; ++slot) {
      if (map_.tags[slot] == material) return map_.slot(slot, cell_);
    }
    detail::SlotInterval const partials = map_.material_partials(cell_);
    for (int slot = partials.begin; slot < partials.end; ++slot) {
      if (map_.tags[slot] == material) return map_.slot(slot, cell_);
    }
    return {};
  }

 private:
  detail::MapIndex map_;
  int cell_;
  detail::SlotInterval environments_;
};
}  // namespace trowel
