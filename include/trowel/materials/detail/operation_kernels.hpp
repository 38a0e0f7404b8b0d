#pragma once
#include <trowel/materials/field.hpp>

namespace trowel::detail {
// These throw InvalidArgument.
void require_field_covers(char const* call, FieldStorage const& field, MapStamp const& stamp, Level level);
void require_packed_extents(char const* call, ArrayBytes const& packed, std::int64_t slots, int components);
void require_room_to_spread(ArrayBytes const& per_cell, FieldStorage const& field);

CellRange cells_of(FieldStorage const& field);
/// The slots of all cells' parts, whatever their level.
LevelRange partials_of(FieldStorage const& field);

/// Component k of a field, which for one without components is its value.
template <class Data, class Place>
KOKKOS_FORCEINLINE_FUNCTION auto& component(FieldView<Data> const& field, Place const& place,
                                            [[maybe_unused]] int k) {
  if constexpr (FieldView<Data>::has_components) {
    return field(place, k);
  } else {
    return field(place);
  }
}

template <class Data>
KOKKOS_FORCEINLINE_FUNCTION int component_count(FieldView<Data> const& field) {
  return FieldView<Data>::has_components ? field.components() : 1;
}

template <class Data>
struct SetSlots {
  FieldView<Data> field;
  std::remove_pointer_t<Data> value;

  KOKKOS_FUNCTION void operator()(Slot slot) const {
    for (int k = 0; k < component_count(field); ++k) component(field, slot, k) = value;
  }
};

template <class Data>
struct CopyCellToSlots {
  FieldView<Data> field;

  KOKKOS_FUNCTION void operator()(Slot slot) const {
    for (int k = 0; k < component_count(field); ++k)
      component(field, slot, k) = component(field, slot.cell(), k);
  }
};

template <class Value, class Weight>
struct WeightedMean {
  Value weighted{}, plain{};
  Weight weights = 0;
  int count = 0;

  KOKKOS_FUNCTION void add(Weight weight, Value const& value) {
    if (weight != 0) weighted += value * weight;  // A part without weight may hold a NaN.
    plain += value;
    weights += weight;
    ++count;
  }

  KOKKOS_FUNCTION Value mean() const {
    return weights != 0 ? weighted / weights : plain / static_cast<Weight>(count);
  }
};

template <class Data, class Weight>
struct AverageParts {
  using Mean = WeightedMean<std::remove_pointer_t<Data>, Weight>;
  FieldView<Weight> weight;
  FieldView<Data> field;
  bool weighs_materials, averages_materials;

  KOKKOS_FUNCTION void operator()(MixedCell const& cell) const {
    if (!cell.is_mixed()) return;
    for (int k = 0; k < component_count(field); ++k) {
      Mean whole;
      for (Slot const environment : cell.environments()) {
        whole.add(settle(cell, environment, k), component(field, environment, k));
      }
      if (whole.count > 1) component(field, cell, k) = whole.mean();
    }
  }

  /// Averages an environment's materials into it, and returns its weight.
  KOKKOS_FUNCTION Weight settle(MixedCell const& cell, Slot environment, int k) const {
    if (!weighs_materials || environment.material() >= 0) return weight(environment);
    Mean part;
    for (Slot const material : cell.materials(environment)) {
      part.add(weight(material), component(field, averages_materials ? material : environment, k));
    }
    if (averages_materials) component(field, environment, k) = part.mean();
    return part.weights;
  }
};

template <class Data, class View>
constexpr bool require_like_field() {
  static_assert(static_cast<int>(View::rank) == (FieldView<Data>::has_components ? 2 : 1),
                "trowel: the View needs one index, and a second for a field with components");
  static_assert(std::is_same_v<typename View::non_const_value_type, std::remove_pointer_t<Data>>,
                "trowel: the View and the field differ in type");
  return true;
}

template <class Data, class PerCell>
struct SpreadSlots {
  static_assert(require_like_field<Data, PerCell>());
  FieldView<Data> field;
  PerCell per_cell;

  KOKKOS_FUNCTION void operator()(Slot slot) const {
    for (int k = 0; k < component_count(field); ++k)
      per_cell.access(slot.cell(), k) = component(field, slot, k);
  }
};

template <class Data, class Packed, bool IsPacking>
struct PackSlotsKernel {
  static constexpr char const* label = IsPacking ? "trowel::materials::pack" : "trowel::materials::unpack";
  static_assert(require_like_field<Data, Packed>());
  SlotList list;
  FieldView<Data> field;
  Packed packed;

  KOKKOS_FUNCTION void operator()(std::int64_t position) const {
    Slot const slot = list[static_cast<int>(position)];
    for (int k = 0; k < component_count(field); ++k) {
      if constexpr (IsPacking) {
        packed.access(position, k) = component(field, slot, k);
      } else {
        component(field, slot, k) = packed.access(position, k);
      }
    }
  }
};
}  // namespace trowel::detail
