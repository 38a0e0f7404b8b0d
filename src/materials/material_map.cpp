#include <materials/detail/rebuild.hpp>

#include <fmt/format.h>

#include <mutex>

namespace trowel {
namespace detail {
namespace {
/// Counters that dead maps have left for new ones.
struct SpareCounters {
  std::mutex mutex;
  std::list<std::uint32_t> words;
};

SpareCounters& spare_counters() {
  static SpareCounters spare;
  return spare;
}
}  // namespace

UpdateCounter::UpdateCounter() {
  SpareCounters& spare = spare_counters();
  std::lock_guard const lock(spare.mutex);
  if (spare.words.empty()) spare.words.push_back(0);
  word_.splice(word_.end(), spare.words, spare.words.begin());
}

UpdateCounter::~UpdateCounter() {
  ++value();
  SpareCounters& spare = spare_counters();
  std::lock_guard const lock(spare.mutex);
  spare.words.splice(spare.words.end(), word_);
}

MapState::MapState(Queue const& queue, std::vector<Environment> environments)
    : last_queue(queue),
      catalogue(std::move(environments)),
      environment_of_material(
          to_device(queue, "trowel::materials::environment_of_material", catalogue.environment_of_material)),
      list_of_environment(
          to_device(queue, "trowel::materials::list_of_environment", catalogue.list_of_environment)),
      generation_on_device(
          to_device(queue, "trowel::materials::generation", std::vector{generation.value()})) {}

MapIndex MapState::index(SlotLayout const& of) const {
  return {{of.tags.data(), environment_of_material.data()},
          of.material_bits.data(),
          of.environment_offsets.data(),
          catalogue.is_nested() ? of.material_offsets.data() : nullptr,
          of.cell_of_partial.data(),
          of.cells,
          of.environments_end,
          catalogue.material_count(),
          !catalogue.is_nested() && catalogue.material_count() <= material_bit_count,
          stamp()};
}

SlotList MapState::slot_list(Level level, int list) const {
  std::uint64_t const* const bounds = list_bounds.data() + 2 * list;
  int const material = list < catalogue.material_count() ? list : -1;
  return {index(),
          level,
          material,
          listed_slots.data() + bounds[0],
          static_cast<int>(bounds[2] - bounds[0]),
          static_cast<int>(bounds[1] - bounds[0])};
}

std::vector<std::shared_ptr<FieldStorage>> MapState::live_fields() const {
  std::vector<std::shared_ptr<FieldStorage>> live;
  for (auto const& handle : fields) {
    if (auto field = handle.lock()) live.push_back(std::move(field));
  }
  return live;
}

struct ListCompositionKernel {
  static constexpr char const* label = "trowel::materials::list_composition";
  using value_type = std::int64_t;
  CellRange cells;
  std::int64_t* offsets;
  int* entries;

  KOKKOS_FUNCTION void operator()(std::int64_t cell, std::int64_t& offset, bool is_final) const {
    if (is_final) offsets[cell] = offset;
    if (cell == cells.size()) return;
    for (Slot const slot : cells[static_cast<int>(cell)].materials()) {
      if (is_final) entries[offset] = slot.material();
      ++offset;
    }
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
  detail::require_within_slot_limit("cells", cells);
  detail::rebuild_anew(queue, state(), static_cast<int>(cells), {});
}

MaterialMap::MaterialMap(Queue const& queue, CsrArrays const& composition,
                         std::vector<Environment> environments)
    : state_(std::make_shared<detail::MapState>(queue, std::move(environments))) {
  detail::require_valid_rows(queue, composition, material_count());
  detail::rebuild_anew(queue, state(), static_cast<int>(composition.rows()), {composition});
}

detail::MapState& MaterialMap::state() const {
  if (!state_) throw InvalidArgument("trowel::MaterialMap: the map has been moved from");
  return *state_;
}

int MaterialMap::cell_count() const { return state().layout.cells; }
int MaterialMap::environment_count() const { return state().catalogue.environment_count(); }
int MaterialMap::material_count() const { return state().catalogue.material_count(); }
std::vector<Environment> const& MaterialMap::definition() const { return state().catalogue.environments; }

int MaterialMap::environment_id(std::string const& name) const {
  return state().catalogue.environment_id(name);
}

int MaterialMap::material_id(std::string const& name) const {
  return state().catalogue.material_id(-1, name);
}

int MaterialMap::material_id(std::string const& environment, std::string const& name) const {
  return state().catalogue.material_id(environment_id(environment), name);
}

int MaterialMap::environment_of(int material) const {
  detail::require_id("material", material, material_count());
  return state().catalogue.environment_of_material[material];
}

CellRange MaterialMap::cells() const { return CellRange(state().index()); }

CellSubset MaterialMap::cells(Group const& group) const {
  if (group.extent() != cell_count()) {
    throw InvalidArgument(fmt::format("trowel::MaterialMap: the group is one of {} cells, and the map has {}",
                                      group.extent(), cell_count()));
  }
  detail::require_within_slot_limit("members of a group", group.size());
  return {state().index(), group.indices().data(), static_cast<int>(group.size())};
}

LevelRange MaterialMap::environments() const {
  return {state().index(), Level::environment, {0, state().layout.environments_end}};
}

LevelRange MaterialMap::materials() const {
  return {state().index(), Level::material, {0, state().layout.slots}};
}

SlotList MaterialMap::environment(int id) const {
  detail::require_id("environment", id, environment_count());
  return state().slot_list(Level::environment, state().catalogue.list_of_environment[id]);
}

SlotList MaterialMap::material(int id) const {
  detail::require_id("material", id, material_count());
  return state().slot_list(Level::material, id);
}

CsrArrays MaterialMap::composition(Queue const& queue) const {
  std::int64_t const rows = cell_count();
  auto const offsets = allocate<std::int64_t>(queue, "trowel::materials::offsets", rows + 1);
  auto const entries =
      allocate<int>(queue, "trowel::materials::entries", state().list_bounds[2 * material_count()]);
  detail::launch_scan(queue, rows + 1,
                      detail::ListCompositionKernel{cells(), offsets.data(), entries.data()});
  queue.fence("trowel::materials::composition");
  return {offsets, entries};
}

MaterialMemory MaterialMap::memory() const {
  detail::MapState const& map = state();
  std::size_t const cells = map.layout.cells, slots = map.layout.slots;
  MaterialMemory memory;
  memory.indices = (cells + 1) * sizeof(std::uint32_t) * (map.catalogue.is_nested() ? 2 : 1) +
                   cells * sizeof(detail::MaterialBits) + slots * sizeof(detail::SlotTag) +
                   (slots - cells + map.list_bounds.back()) * sizeof(int);
  std::size_t held = map.layout.bytes() + detail::bytes_held(map.listed_slots) + map.workspace.bytes();
  for (auto const& field : map.live_fields()) {
    memory.fields += field->slots() * field->slot_bytes();
    held += field->buffer.capacity * field->slot_bytes();
  }
  memory.reserve = held - memory.indices - memory.fields;
  return memory;
}
}  // namespace trowel
