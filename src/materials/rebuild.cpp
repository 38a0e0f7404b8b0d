#include <materials/detail/layout_kernels.hpp>
#include <materials/detail/move_kernel.hpp>
#include <materials/detail/outdated_views.hpp>
#include <trowel/fields.hpp>

namespace trowel::detail {
namespace {
/// The room of a field's staged partials, which keeps the next field's aligned.
std::int64_t staged_bytes(FieldStorage const& field, SlotLayout const& next) {
  std::int64_t const bytes = (next.slots_down_to(field.finest_level) - next.cells) * field.slot_bytes();
  return ceil_div(bytes, 256) * 256;
}
}  // namespace

MapRebuild::MapRebuild(Queue const& queue, MapState& map, int cells, bool is_steady)
    : queue_(queue),
      map_(map),
      work_(map.workspace),
      next_(work_.next),
      is_steady_(is_steady),
      summary_(first_bound_word + 2 * map.catalogue.lists + 1) {
  require_outdated_views_unwritten(queue, map);
  next_.cells = cells;
  if (map.summary.size() == 0) map.summary = to_device(queue, "trowel::materials::summary", summary_);
}

template <class T>
void MapRebuild::reserve(Span<T>& array, char const* label, std::int64_t fixed, std::int64_t varying) {
  if (static_cast<std::int64_t>(array.size()) >= fixed + varying) return;
  // The last update's move may still read the old array.
  if (array.size() > 0) queue_.fence("trowel::materials::grow");
  array = allocate<T>(queue_, label, fixed + (varying > 0 ? with_room(varying) : 0));
}

ChangeLinks MapRebuild::start_changes(std::int64_t capacity) {
  reserve(work_.first_links, "trowel::materials::first_links", next_.cells, 0);
  reserve(work_.links, "trowel::materials::links", 0, capacity);
  std::uint64_t* const proposed = map_.summary.data() + proposed_word;
  fill(queue_, {{work_.first_links, -1},
                {Span<std::uint64_t>(bad_change_on_device(), 1), no_bad_change},
                {Span<std::uint64_t>(proposed, 1), 0}});
  return {work_.first_links.data(), work_.links.data(),
          std::min<std::uint64_t>(work_.links.size(), max_slot_count), proposed};
}

/// Waits, sets the sizes of the next layout, and returns the number of its partial slots.
std::int64_t MapRebuild::read_summary() {
  copy_bytes_to_host(queue_, map_.summary.data(), summary_.data(), bytes_held(map_.summary));
  queue_.fence("trowel::materials::update");
  std::int64_t const of_environments = summary_[partials_word] & 0xffffffff;
  std::int64_t const partials = of_environments + static_cast<std::int64_t>(summary_[partials_word] >> 32);
  require_within_slot_limit("slots", next_.cells + partials);
  next_.environments_end = static_cast<int>(next_.cells + of_environments);
  next_.slots = static_cast<int>(next_.cells + partials);
  return partials;
}

void MapRebuild::plan(CompositionSource const& source, std::optional<std::int64_t> most_partials) {
  std::int64_t const cells = next_.cells;
  bool const is_nested = map_.catalogue.is_nested();
  is_in_place_ = !source.old_of_cell && cells == map_.layout.cells;
  NextComposition const composition{map_.index(), source, bad_change_on_device(), next_.cells,
                                    map_.catalogue.material_count()};

  reserve(next_.environment_offsets, "trowel::materials::environment_offsets", cells + 1, 0);
  if (is_nested) reserve(next_.material_offsets, "trowel::materials::material_offsets", cells + 1, 0);
  launch(queue_, composition.candidates(),
         CountChangedKernel{composition, next_.environment_offsets.data(), next_.material_offsets.data()});
  launch_scan(queue_, composition.tiles() + 1,
              OffsetPartialsKernel{composition, next_.environment_offsets.data(),
                                   next_.material_offsets.data(), map_.summary.data() + partials_word});
  std::int64_t const partials =
      most_partials && cells + *most_partials <= max_slot_count ? *most_partials : read_summary();

  reserve(next_.material_bits, "trowel::materials::material_bits", cells, 0);
  reserve(next_.tags, "trowel::materials::tags", cells, partials);
  reserve(next_.cell_of_partial, "trowel::materials::cell_of_partial", 0, partials);
  reserve(work_.origins, "trowel::materials::origins", cells, partials);
  if (is_nested)
    reserve(work_.environment_origins, "trowel::materials::environment_origins", cells, partials);
  SlotTagger const tagger{composition,
                          map_.index(next_),
                          next_.material_bits.data(),
                          next_.tags.data(),
                          next_.cell_of_partial.data(),
                          work_.origins.data(),
                          work_.environment_origins.data()};
  launch(queue_, composition.tiles(), TagUnchangedKernel{tagger});
  launch(queue_, composition.candidates(), TagChangedKernel{tagger});
  count_members(partials);
  read_summary();
}

void MapRebuild::count_members(std::int64_t most_partials) {
  tiles_.map = map_.index(next_);
  tiles_.list_of_environment = map_.list_of_environment.data();
  tiles_.lists = map_.catalogue.lists;
  // CPU threads get rows on cache lines of their own. Tiles are longer than rows, which bounds the counters.
  tiles_.row_length = on_gpu ? tiles_.lists : tiles_.lists + 32;
  std::int64_t const length =
      on_gpu ? 32 : (next_.cells + most_partials) / (8 * queue_.space().concurrency());
  tiles_.tile_length = static_cast<int>(math::max(length, 2 * tiles_.row_length));
  tiles_.cell_tiles = static_cast<int>(ceil_div<std::int64_t>(next_.cells, tiles_.tile_length));
  tiles_.tiles = tiles_.cell_tiles + static_cast<int>(most_partials / tiles_.tile_length) + 1;
  reserve(work_.counters, "trowel::materials::counters", 0, std::int64_t{tiles_.tiles} * tiles_.row_length);
  tiles_.counters = work_.counters.data();
  launch(queue_, tiles_.tiles, CountMembersKernel{tiles_});
  launch_scan(queue_, std::int64_t{tiles_.tiles} * tiles_.lists,
              PositionMembersKernel{tiles_, map_.summary.data() + first_bound_word});
}

void MapRebuild::commit() {
  // All that can fail comes before the first change.
  auto const fields = map_.live_fields();
  std::vector<FieldBuffer> buffers;
  std::int64_t staged = 0;
  bool is_growing = false;
  for (auto const& field : fields) {
    int const slots = next_.slots_down_to(field->finest_level);
    bool const must_outdate = field->checks_views && field->buffer.is_lent();
    if (is_in_place_ && slots <= field->buffer.capacity && !must_outdate) {
      buffers.push_back(field->buffer);
    } else {
      auto const capacity = math::min(next_.cells + with_room(slots - next_.cells), max_slot_count);
      buffers.push_back(field->allocate(queue_, *field, static_cast<int>(capacity)));
      is_growing = true;
    }
    if (must_outdate) field->retired.reserve(field->retired.size() + 1);
    if (is_in_place_) staged += staged_bytes(*field, next_);
  }
  returns_.reserve(fields.size());
  reserve(work_.staged_values, "trowel::materials::staged_values", 0, staged);
  std::vector<std::uint64_t> bounds(summary_.begin() + first_bound_word, summary_.end());
  reserve(map_.listed_slots, "trowel::materials::listed_slots", 0, static_cast<std::int64_t>(bounds.back()));

  launch(queue_, tiles_.tiles, ListMembersKernel{tiles_, map_.listed_slots.data()});
  move_fields(fields, buffers);
  for (std::size_t f = 0; f < fields.size(); ++f) {
    std::swap(fields[f]->buffer, buffers[f]);
    if (buffers[f].view != fields[f]->buffer.view) retire_buffer(queue_, *fields[f], buffers[f]);
  }
  if (is_growing) queue_.fence("trowel::materials::grow");
  map_.list_bounds = std::move(bounds);
  std::swap(map_.layout, next_);
  commit_unchanged();
}

void MapRebuild::commit_unchanged() {
  map_.last_queue = queue_;
  fill(queue_, {{map_.generation_on_device, ++map_.generation.value()}});
}

void MapRebuild::move_fields(std::vector<std::shared_ptr<FieldStorage>> const& fields,
                             std::vector<FieldBuffer> const& buffers) {
  char* staging = work_.staged_values.data();
  bool const is_nested = map_.catalogue.is_nested();
  for (Level const level : {Level::material, Level::environment}) {
    std::int64_t const cells = next_.cells, slots = next_.slots_down_to(level), partials = slots - cells;
    std::int64_t const threads =
        on_gpu ? math::max(math::max(cells, partials), 1) : queue_.space().concurrency();
    int const* const origins = (level == Level::material ? work_.origins : work_.environment_origins).data();
    MoveFieldsKernel kernel{origins, cells, slots, ceil_div(cells, threads), ceil_div(partials, threads),
                            0,       {}};
    for (std::size_t f = 0; f < fields.size(); ++f) {
      FieldStorage const& field = *fields[f];
      if ((is_nested ? field.finest_level : Level::material) != level) continue;
      if (kernel.count == MoveFieldsKernel::most_fields) {
        launch(queue_, threads, kernel);
        kernel.count = 0;
      }
      auto const slot_bytes = static_cast<std::int64_t>(field.slot_bytes());
      FieldMove& move = kernel.fields[kernel.count++];
      move = {field.buffer.data, field.initial_slot.data(), buffers[f].data,
              buffers[f].data + cells * slot_bytes, slot_bytes};
      if (move.from != move.cells_to) continue;
      returns_.emplace_back(Span<char>(staging, partials * slot_bytes),
                            Span<char>(move.partials_to, partials * slot_bytes));
      move.partials_to = staging;
      staging += staged_bytes(field, next_);
    }
    if (kernel.count > 0) launch(queue_, threads, kernel);
  }
  copy_unchecked(queue_, returns_);
}

void rebuild_anew(Queue const& queue, MapState& map, int cells, CompositionSource const& source) {
  MapRebuild rebuild(queue, map, cells, false);
  rebuild.plan(source, std::nullopt);
  rebuild.commit();
  queue.fence("trowel::materials::rebuild");
  map.workspace = {};
}
}  // namespace trowel::detail
