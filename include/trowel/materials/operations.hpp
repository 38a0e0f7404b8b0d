// Common operations on a material field. None allocates or waits, and all but `spread` are one launch.
//
// Those that take a range throw InvalidArgument if it is outdated, belongs to another map than the field, or
// lists materials while the field has environments only.
#pragma once
#include <trowel/fields/fill.hpp>
#include <trowel/materials/detail/operation_kernels.hpp>
#include <trowel/materials/traversal.hpp>

namespace trowel {
/// Sets `field` in the slots of one constituent (a SlotList) or of one level (a LevelRange). A pure slot's
/// value is its cell's too. `value` converts as in a FillItem.
template <class Range, class Data, class Value = std::remove_pointer_t<Data>>
void fill(Queue const& queue, Range const& slots, Field<Data> const& field, Value const& value) {
  detail::require_field_covers("trowel::fill", *field.storage(), slots.stamp(), slots.level());
  detail::SetSlots<Data> set{field.view(), {}};
  detail::convert_value(field, value, &set.value);
  for_each(queue, "trowel::materials::fill", slots, set);
}

/// Gives every environment and material the value of its cell.
template <class Data>
void copy_to_parts(Queue const& queue, Field<Data> const& field) {
  for_each(queue, "trowel::materials::copy_to_parts", detail::partials_of(*field.storage()),
           detail::CopyCellToSlots<Data>{field.view()});
}

/// Sets each environment to the weighted mean of its materials, and each cell to that of its environments.
///
/// An environment weighs what its materials weigh together, unless `weight` has environments only. Where the
/// weights sum to zero, the mean is the plain one. Empty and pure cells keep their values. The values need
/// `+=`, and `*` and `/` by a weight.
/// \throws InvalidArgument if `weight` belongs to another map, or lacks the materials that `field` has.
template <class Weight, class Data>
void average_to_cells(Queue const& queue, Field<Weight> const& weight, Field<Data> const& field) {
  static_assert(std::is_floating_point_v<Weight> && !std::is_integral_v<std::remove_pointer_t<Data>>,
                "trowel::average_to_cells: weights and values must not be integers");
  CellRange const cells = detail::cells_of(*field.storage());
  detail::require_field_covers("trowel::average_to_cells", *weight.storage(), cells.stamp(),
                               field.finest_level());
  for_each(queue, "trowel::materials::average_to_cells", cells,
           detail::AverageParts<Data, Weight>{weight.view(), field.view(),
                                              weight.finest_level() == Level::material,
                                              field.finest_level() == Level::material});
}

/// Copies the value of `list[i]` to `packed(i)`, or its components to `packed(i, k)`; any layout will do.
/// `packed` must not share memory with the list's slots in `field`, which is not checked.
/// \throws InvalidArgument if `packed` has other extents.
template <class Data, class Packed>
void pack(Queue const& queue, SlotList const& list, Field<Data> const& field, Packed const& packed) {
  detail::require_field_covers("trowel::pack", *field.storage(), list.stamp(), list.level());
  detail::require_packed_extents("trowel::pack", detail::describe_view(packed), list.size(),
                                 field.components());
  detail::launch(queue, list.size(), detail::PackSlotsKernel<Data, Packed, true>{list, field.view(), packed});
}

/// The reverse of pack, under its conditions. Maps of equal composition list their slots in the same order.
template <class Data, class Packed>
void unpack(Queue const& queue, SlotList const& list, Packed const& packed, Field<Data> const& field) {
  detail::require_field_covers("trowel::unpack", *field.storage(), list.stamp(), list.level());
  detail::require_packed_extents("trowel::unpack", detail::describe_view(packed), list.size(),
                                 field.components());
  detail::launch(queue, list.size(),
                 detail::PackSlotsKernel<Data, Packed, false>{list, field.view(), packed});
}

/// Sets `per_cell(c)`, or its components, to the value that `list` has in cell c, and to `absent` if it has
/// none there. Two launches. \throws InvalidArgument if `per_cell` has other extents, or overlaps the field.
template <class Data, class PerCell, class Value = std::remove_pointer_t<Data>>
void spread(Queue const& queue, SlotList const& list, Field<Data> const& field, PerCell const& per_cell,
            Value const& absent = {}) {
  detail::require_field_covers("trowel::spread", *field.storage(), list.stamp(), list.level());
  detail::require_room_to_spread(detail::describe_view(per_cell), *field.storage());
  fill(queue, {{per_cell, absent}});
  for_each(queue, "trowel::materials::spread", list,
           detail::SpreadSlots<Data, PerCell>{field.view(), per_cell});
}

/// Sets `cells(i)` to the cell of `list[i]`. \throws InvalidArgument if `cells` has another length.
void pack_cells(Queue const& queue, SlotList const& list, Span<int> const& cells);
}  // namespace trowel
