#include <materials/detail/map_state.hpp>
#include <trowel/materials/traversal.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace trowel {
namespace detail {
MapState::MapState(Queue const& queue, std::vector<Environment> environments)
    : catalogue(std::move(environments)),
      environment_of_material(
          to_device(queue, "trowel::materials::environment_of_material", catalogue.environment_of_material)),
      list_of_environment(
          to_device(queue, "trowel::materials::list_of_environment", catalogue.list_of_environment)),
      generation_on_device(to_device(queue, "trowel::materials::generation", std::vector{generation})) {}

MapIndex MapState::index(SlotLayout const& of) const {
  return {{of.tags.data(), environment_of_material.data()},
          of.environment_offsets.data(),
          catalogue.is_nested() ? of.material_offsets.data() : nullptr,
          of.cell_of_partial.data(),
          of.cells,
          of.environments_end,
          stamp()};
}

SlotList MapState::slot_list(int list) const {
  std::uint32_t const* const bounds = list_bounds.data() + 2 * list;
  return {index(), listed_slots.data() + bounds[0], static_cast<int>(bounds[2] - bounds[0]),
          static_cast<int>(bounds[1] - bounds[0])};
}

int FieldStorage::cells() const { return map->layout.cells; }

int FieldStorage::slots() const {
  return finest_level == Level::material ? map->layout.slots : map->layout.environments_end;
}

MapStamp FieldStorage::stamp() const { return map->stamp(); }

ArrayBytes FieldStorage::array() const {
  auto const value_bytes = static_cast<std::int64_t>(initial_value.size());
  return {buffer.data, value_bytes, 2, {{slots(), components * value_bytes}, {components, value_bytes}}};
}

void require_current(MapStamp const& stamp, std::string const& label) {
  if (stamp.on_host && *stamp.on_host != stamp.taken) {
    throw InvalidArgument(
        fmt::format("trowel: the range of '{}' is outdated by an update of its map", label));
  }
}

struct InitializeFieldKernel {
  static constexpr char const* label = "trowel::materials::initialize_field";
  char* values;
  char const* initial;
  std::size_t value_bytes;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    memcpy(values + i * value_bytes, initial, value_bytes);
  }
};

namespace {
void require_id(char const* kind, int id, int count) {
  if (id < 0 || id >= count) {
    throw InvalidArgument(fmt::format("trowel::MaterialMap: {} {} is outside [0, {})", kind, id, count));
  }
}
}  // namespace
}  // namespace detail

MaterialMap::MaterialMap(Queue const& queue, std::int64_t cells, std::vector<Environment> environments)
    : state_(std::make_shared<detail::MapState>(queue, std::move(environments))) {
  detail::build_map(queue, *state_, cells, {});
}

MaterialMap::MaterialMap(Queue const& queue, CsrArrays const& composition,
                         std::vector<Environment> environments)
    : state_(std::make_shared<detail::MapState>(queue, std::move(environments))) {
  detail::build_map(queue, *state_, composition.rows(), composition);
}

int MaterialMap::cell_count() const { return state_->layout.cells; }
int MaterialMap::environment_count() const { return state_->catalogue.environment_count(); }
int MaterialMap::material_count() const { return state_->catalogue.material_count(); }
std::vector<Environment> const& MaterialMap::definition() const { return state_->catalogue.environments; }

int MaterialMap::environment_id(std::string const& name) const {
  return state_->catalogue.environment_id(name);
}

int MaterialMap::material_id(std::string const& name) const {
  return state_->catalogue.material_id(-1, name);
}

int MaterialMap::material_id(std::string const& environment, std::string const& name) const {
  return state_->catalogue.material_id(environment_id(environment), name);
}

int MaterialMap::environment_of(int material) const {
  detail::require_id("material", material, material_count());
  return state_->catalogue.environment_of_material[material];
}

CellRange MaterialMap::cells() const { return CellRange(state_->index()); }

LevelRange MaterialMap::environments() const {
  return {state_->index(), Level::environment, {0, state_->layout.environments_end}};
}

LevelRange MaterialMap::materials() const {
  return {state_->index(), Level::material, {0, state_->layout.slots}};
}

SlotList MaterialMap::environment(int id) const {
  detail::require_id("environment", id, environment_count());
  return state_->slot_list(state_->catalogue.list_of_environment[id]);
}

SlotList MaterialMap::material(int id) const {
  detail::require_id("material", id, material_count());
  return state_->slot_list(id);
}

void MaterialMap::attach(std::shared_ptr<detail::FieldStorage> const& field) {
  if (field->components < 0) {
    throw InvalidArgument(fmt::format("trowel::MaterialMap: field '{}' cannot have {} components",
                                      field->label, field->components));
  }
  Queue const queue;
  field->map = state_;
  field->buffer = field->allocate(queue, *field, field->slots());
  field->initial_on_device = to_device(queue, "trowel::materials::initial_value", field->initial_value);
  detail::launch(queue, std::int64_t{field->slots()} * field->components,
                 detail::InitializeFieldKernel{field->buffer.data, field->initial_on_device.data(),
                                               field->initial_value.size()});
  queue.fence("trowel::materials::make_field");

  auto& fields = state_->fields;
  fields.erase(std::remove_if(fields.begin(), fields.end(), [](auto const& f) { return f.expired(); }),
               fields.end());
  fields.push_back(field);
}
}  // namespace trowel
