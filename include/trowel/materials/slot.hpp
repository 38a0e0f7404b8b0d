#pragma once
#include <Kokkos_Macros.hpp>

namespace trowel {
namespace detail {
struct SlotTags;
}

/// The place, in every field of a map, of one environment's or material's value in one cell.
///
/// The only environment of a cell has the cell's own slot, and the only material that a cell holds of an
/// environment has that environment's slot. A failed look-up gives a slot that converts to false, and must
/// not index a field.
class Slot {
 public:
  Slot() = default;

  KOKKOS_FUNCTION explicit operator bool() const { return index_ >= 0; }

  /// The position in Field::values().
  KOKKOS_FUNCTION int index() const { return index_; }
  KOKKOS_FUNCTION int cell() const { return cell_; }
  KOKKOS_FUNCTION int environment() const { return environment_; }
  /// -1 for an environment of which the cell holds several materials.
  KOKKOS_FUNCTION int material() const { return material_; }
  /// Whether this is the cell's own slot, so that its value is the cell's value.
  KOKKOS_FUNCTION bool is_pure() const { return index_ >= 0 && index_ == cell_; }

 private:
  friend struct detail::SlotTags;
  KOKKOS_FUNCTION Slot(int index, int cell, int environment, int material)
      : index_(index), cell_(cell), environment_(environment), material_(material) {}

  int index_ = -1, cell_ = -1, environment_ = -1, material_ = -1;
};
}  // namespace trowel
