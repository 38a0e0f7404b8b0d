#pragma once
#include <materials/detail/catalogue.hpp>

namespace trowel::detail {
/// The arrays behind a MapIndex. They may be longer than what they hold.
struct SlotLayout {
  int cells = 0, environments_end = 0, slots = 0;
  Span<std::uint32_t> environment_offsets;
  Span<int> material_offsets;
  Span<SlotTag> tags;
  Span<int> cell_of_partial;
};

/// What a map and its fields share.
struct MapState {
  MapState(Queue const& queue, std::vector<Environment> environments);

  MapIndex index(SlotLayout const& of) const;
  MapIndex index() const { return index(layout); }
  MapStamp stamp() const { return {generation_on_device.data(), &generation, generation}; }
  SlotList slot_list(int list) const;

  MaterialCatalogue catalogue;
  Span<int> environment_of_material, list_of_environment;

  SlotLayout layout;
  /// The slots of each list, one list after the other.
  Span<int> listed_slots;
  /// Where each list's pure slots and its mixed ones begin; then the end of the last.
  std::vector<std::uint32_t> list_bounds;

  std::uint32_t generation = 0;
  Span<std::uint32_t> generation_on_device;
  std::vector<std::weak_ptr<FieldStorage>> fields;
};

/// Gives a new map `cells` cells with the materials of `rows`, or with none if that has no rows.
void build_map(Queue const& queue, MapState& map, std::int64_t cells, CsrArrays const& rows);
}  // namespace trowel::detail
