#include <materials/detail/exchanger.hpp>
#include <materials/detail/rebuild.hpp>
#include <trowel/distributed/detail/collectives.hpp>
#include <trowel/fields/fill.hpp>

#include <fmt/format.h>

#include <exception>

namespace trowel::detail::ghosts {
namespace {
constexpr std::int64_t word_bytes = sizeof(std::int64_t);
constexpr char const* exchange_call = "trowel::GhostCells::exchange";

std::int64_t whole_words(std::int64_t bytes) { return ceil_div(bytes, word_bytes) * word_bytes; }

auto as_rows(Records const& records, std::int64_t rows) {
  return Kokkos::View<std::int64_t**, Kokkos::LayoutRight>(reinterpret_cast<std::int64_t*>(records.data),
                                                           rows, records.record_bytes / word_bytes);
}
}  // namespace

Exchanger::Exchanger(Communicator const& communicator, int cells, Span<int> shared, Span<int> ghosts,
                     DistributedScatter scatter)
    : communicator_(communicator),
      cells_(cells),
      shared_{std::move(shared)},
      ghosts_{std::move(ghosts)},
      has_ghosts_anywhere_(distributed::max(communicator, ghosts_.size()) > 0),
      scatter_(std::move(scatter)) {}

ItemLayout Exchanger::layout_of(GhostItem const& item) {
  ArrayBytes const array = item.field_ ? item.field_->array() : item.view_;
  ByteAxis columns = array.rank > 1 ? array.axes[1] : ByteAxis{1, array.element_bytes};
  std::int64_t value_bytes = array.element_bytes;
  if (columns.stride == value_bytes) value_bytes *= std::exchange(columns, {1, 0}).extent;
  auto const bits =
      reinterpret_cast<std::intptr_t>(array.data) | array.axes[0].stride | columns.stride | value_bytes;
  return {array.data,
          array.axes[0].stride,
          columns.stride,
          columns.extent,
          value_bytes,
          0,
          static_cast<std::uint8_t>(bits % 8 == 0   ? 8
                                    : bits % 4 == 0 ? 4
                                                    : 1),
          item.field_ != nullptr,
          item.field_ && item.field_->finest_level == Level::material};
}

void Exchanger::require_fit(MapState const* map, std::vector<GhostItem> const& items) const {
  auto const refuse = [](std::string const& cause) {
    throw InvalidArgument(fmt::format("{}: {}", exchange_call, cause));
  };
  if (map && map->layout.cells != cells_) {
    refuse(fmt::format("the map has {} cells, and the partition {}", map->layout.cells, cells_));
  }
  for (GhostItem const& item : items) {
    if (item.field_ && item.field_->map.get() != map) {
      refuse(fmt::format("field '{}' {}", item.field_->label,
                         map ? "belongs to another map" : "can only be exchanged with its map"));
    }
    if (!item.field_ && item.view_.axes[0].extent != cells_) {
      refuse(fmt::format("the View '{}' has {} cells, and the partition {}", item.owner_.label(),
                         item.view_.axes[0].extent, cells_));
    }
  }
}

int Exchanger::agree_on_partials(Queue const& queue, MapState const& map,
                                 std::vector<GhostItem> const& items) const {
  std::exception_ptr refusal;
  try {
    require_fit(&map, items);
  } catch (InvalidArgument const&) {
    refusal = std::current_exception();
  }
  int partials = 0;
  if (!refusal && shared_.size() > 0) {
    launch_reduce(queue, shared_.size(), MostPartialsKernel{map.index(), shared_.cells.data()},
                  Kokkos::Max<int>(partials));
  }
  // A hash of all that decides how a record is read.
  std::uint64_t hash = 0;
  auto const note = [&](std::int64_t value) { hash = (hash ^ (value + 1)) * 0x100000001b3; };
  for (int const first : map.catalogue.first_material) note(first);
  note(map.catalogue.material_count());
  for (GhostItem const& item : items) {
    ItemLayout const layout = layout_of(item);
    note(layout.columns * layout.value_bytes * 4 + layout.has_environments + layout.has_materials);
  }

  auto const shape = static_cast<std::int64_t>(hash >> 1);
  std::vector<std::int64_t> const most = distributed::max(
      communicator_, std::vector<std::int64_t>{partials, refusal ? communicator_.rank() : -1, shape, -shape});
  if (refusal) std::rethrow_exception(refusal);
  if (most[1] >= 0) {
    throw InvalidArgument(
        fmt::format("{}: the map or the items of rank {} do not fit", exchange_call, most[1]));
  }
  if (most[2] != -most[3]) {
    throw InvalidArgument(
        fmt::format("{}: the ranks differ in their materials, or in the number or sizes of {}", exchange_call,
                    "their items"));
  }
  return static_cast<int>(most[0]);
}

void Exchanger::lay_out_record(std::vector<GhostItem> const& items, int most_materials, int most_partials) {
  most_materials_ = most_materials;
  offsets_.assign(1, whole_words(most_materials * std::int64_t{sizeof(SlotTag)}));
  for (GhostItem const& item : items) {
    ItemLayout const layout = layout_of(item);
    std::int64_t const values = layout.columns + (layout.has_environments ? most_partials : 0);
    offsets_.push_back(offsets_.back() + whole_words(values * layout.value_bytes));
  }
}

Records Exchanger::records_of(Queue const& queue, Border& border) const {
  auto const words = static_cast<std::size_t>(border.size() * offsets_.back() / word_bytes);
  if (border.words.size() < words) {
    queue.fence("trowel::materials::grow");
    border.words = allocate<std::int64_t>(queue, "trowel::materials::records", words + words / 2);
    fill(queue, {{border.words, 0}});  // The unused end of a record travels too.
  }
  return {border.cells.data(), reinterpret_cast<char*>(border.words.data()), offsets_.back(),
          most_materials_};
}

void Exchanger::copy_values(Queue const& queue, MapState const* map, std::vector<GhostItem> const& items,
                            Which which, Records const& records, bool is_packing) const {
  CopyRecordsKernel kernel{map ? map->index() : MapIndex(), records, is_packing, 0, {}};
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (which != (items[i].field_ ? Which::views : Which::fields)) {
      kernel.items[kernel.count] = layout_of(items[i]);
      kernel.items[kernel.count++].offset = offsets_[i];
    }
    if (kernel.count == CopyRecordsKernel::most_items || i + 1 == items.size()) {
      launch(queue, (is_packing ? shared_ : ghosts_).size() * kernel.count, kernel);
      kernel.count = 0;
    }
  }
}

std::int64_t Exchanger::take_composition(Queue const& queue, MapState& map, Records const& received) const {
  std::int64_t changes = 0;
  if (ghosts_.size() > 0) {
    launch_reduce(queue, ghosts_.size(), CountDifferencesKernel{map.index(), received}, changes);
  }
  MapRebuild rebuild(queue, map, cells_, true);
  if (changes == 0) {
    rebuild.commit_unchanged();
    return 0;
  }
  require_within_slot_limit("changes", changes);
  ChangeLinks const chains = rebuild.start_changes(changes);
  launch(queue, ghosts_.size(), LinkDifferencesKernel{map.index(), received, chains});
  rebuild.plan({{}, nullptr, chains}, most_partials_after(map, changes));
  rebuild.commit();
  return changes;
}

std::int64_t Exchanger::exchange(Queue const& queue, MapState* map, std::vector<GhostItem> const& items) {
  Region const region("trowel::materials::exchange");
  if (map && has_ghosts_anywhere_) {
    int const partials = agree_on_partials(queue, *map, items);
    lay_out_record(items, math::max(partials, 1), partials);
  } else {
    require_fit(map, items);
    lay_out_record(items, 0, 0);
  }
  Records const sent = records_of(queue, shared_), received = records_of(queue, ghosts_);
  if (map) launch(queue, shared_.size(), PackMaterialsKernel{map->index(), sent});
  copy_values(queue, map, items, Which::all, sent, true);
  if (has_ghosts_anywhere_ && sent.record_bytes > 0) {
    scatter_.forward(queue, as_rows(sent, shared_.size()), as_rows(received, ghosts_.size()));
  }
  // The Views come first: one may be a field's cell_values(), which a change of the map outdates.
  copy_values(queue, map, items, Which::views, received, false);
  if (!map) return 0;
  std::int64_t const changes = take_composition(queue, *map, received);
  copy_values(queue, map, items, Which::fields, received, false);
  return changes;
}
}  // namespace trowel::detail::ghosts
