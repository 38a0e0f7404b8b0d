#include <materials/detail/map_state.hpp>
#include <materials/detail/move_kernel.hpp>
#include <trowel/materials/operations.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace trowel {
namespace detail {
int FieldStorage::cells() const { return map->layout.cells; }
int FieldStorage::slots() const { return map->layout.slots_down_to(finest_level); }
MapStamp FieldStorage::stamp() const { return map->stamp(); }

ArrayBytes FieldStorage::array() const {
  auto const value_bytes = static_cast<std::int64_t>(initial_value.size());
  return {buffer.data, value_bytes, rank, {{slots(), components * value_bytes}, {components, value_bytes}}};
}

EntityRows FieldStorage::entities() const {
  MapIndex const index = map->index();
  PartRows const materials{finest_level == Level::material ? index.material_offsets : nullptr,
                           static_cast<std::uint32_t>(index.environments_end)};
  return {index.cells, {{index.environment_offsets, 0}, materials}};
}

CellRange cells_of(FieldStorage const& field) { return CellRange(field.map->index()); }

LevelRange partials_of(FieldStorage const& field) {
  return {field.map->index(), Level::environment, {field.cells(), field.slots()}};
}

void require_field_covers(char const* call, FieldStorage const& field, MapStamp const& stamp, Level level) {
  if (stamp.on_host != field.stamp().on_host) {
    throw InvalidArgument(fmt::format("{}: field '{}' belongs to another map", call, field.label));
  }
  if (stamp.taken != *stamp.on_host) require_current(stamp, call);
  if (level == Level::material && field.finest_level == Level::environment) {
    throw InvalidArgument(fmt::format("{}: field '{}' has no values for materials", call, field.label));
  }
}

void require_packed_extents(char const* call, ArrayBytes const& packed, std::int64_t slots, int components) {
  std::int64_t const columns = packed.rank > 1 ? packed.axes[1].extent : 1;
  if (packed.axes[0].extent != slots || columns != components) {
    throw InvalidArgument(fmt::format("{}: the View has {} x {} values, and {} x {} are needed", call,
                                      packed.axes[0].extent, columns, slots, components));
  }
}

void require_room_to_spread(ArrayBytes const& per_cell, FieldStorage const& field) {
  require_packed_extents("trowel::spread", per_cell, field.cells(), field.components);
  if (overlap(Footprint(per_cell), Footprint(field.array()))) {
    throw InvalidArgument(fmt::format("trowel::spread: the View overlaps field '{}'", field.label));
  }
}

struct InitializeSlotsKernel {
  static constexpr char const* label = "trowel::materials::initialize_field";
  char* values;
  char const* initial;
  std::int64_t slot_bytes;

  KOKKOS_FUNCTION void operator()(std::int64_t slot) const {
    copy_slot(values + slot * slot_bytes, initial, slot_bytes);
  }
};

struct PackCellsKernel {
  static constexpr char const* label = "trowel::materials::pack_cells";
  SlotList list;
  int* cells;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { cells[i] = list[static_cast<int>(i)].cell(); }
};
}  // namespace detail

void pack_cells(Queue const& queue, SlotList const& list, Span<int> const& cells) {
  detail::require_current(list.stamp(), "trowel::pack_cells");
  detail::require_packed_extents("trowel::pack_cells", detail::describe_view(cells), list.size(), 1);
  detail::launch(queue, list.size(), detail::PackCellsKernel{list, cells.data()});
}

void MaterialMap::attach(std::shared_ptr<detail::FieldStorage> const& field) {
  if (field->components < 0) {
    throw InvalidArgument(fmt::format("trowel::MaterialMap: field '{}' cannot have {} components",
                                      field->label, field->components));
  }
  Queue const& queue = state().last_queue;
  field->map = state_;
  field->buffer = field->allocate(queue, *field, field->slots());
  std::vector<char> slot;
  for (int k = 0; k < field->components; ++k)
    slot.insert(slot.end(), field->initial_value.begin(), field->initial_value.end());
  field->initial_slot = to_device(queue, "trowel::materials::initial_slot", slot);
  detail::launch(queue, field->slots(),
                 detail::InitializeSlotsKernel{field->buffer.data, field->initial_slot.data(),
                                               static_cast<std::int64_t>(slot.size())});
  queue.fence("trowel::materials::make_field");

  auto& fields = state().fields;
  fields.erase(std::remove_if(fields.begin(), fields.end(), [](auto const& f) { return f.expired(); }),
               fields.end());
  fields.push_back(field);
}
}  // namespace trowel
