#include <materials/detail/layout_kernels.hpp>
#include <materials/detail/list_kernels.hpp>
#include <materials/detail/map_state.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace trowel::detail {
namespace {
constexpr std::int64_t max_slots = std::numeric_limits<int>::max();

void require_slots_within_limit(char const* what, std::int64_t count) {
  if (count < 0 || count > max_slots) {
    throw InvalidArgument(
        fmt::format("trowel::MaterialMap: {} {} are outside [0, {}]", count, what, max_slots));
  }
}

template <class T>
std::vector<T> read_back(Queue const& queue, T const* values, std::int64_t count) {
  return to_host(queue, Span<T const>(values, count));
}

[[noreturn]] void refuse_row(Queue const& queue, CsrArrays const& rows, std::int64_t cell, int materials) {
  auto const refuse = [&](std::string const& fault) {
    return InvalidArgument(fmt::format("trowel::MaterialMap: in the composition, cell {} {}", cell, fault));
  };
  auto const bounds = read_back(queue, rows.offsets.data() + cell, 2);
  if (bounds[0] < 0 || bounds[1] < bounds[0] || bounds[1] > static_cast<std::int64_t>(rows.entries.size())) {
    throw refuse(fmt::format("has the entries [{}, {}) of {}", bounds[0], bounds[1], rows.entries.size()));
  }
  auto row =
      read_back(queue, rows.entries.data() + bounds[0], math::min(bounds[1] - bounds[0], materials + 1));
  std::sort(row.begin(), row.end());
  if (row.front() < 0 || row.back() >= materials) {
    throw refuse(fmt::format("lists material {}, outside [0, {})", row.front() < 0 ? row.front() : row.back(),
                             materials));
  }
  throw refuse(fmt::format("lists material {} twice", *std::adjacent_find(row.begin(), row.end())));
}

void require_valid_rows(Queue const& queue, CsrArrays const& rows, int materials) {
  require_slots_within_limit("entries", static_cast<std::int64_t>(rows.entries.size()));
  if (rows.rows() == 0) return;
  std::int64_t first_bad = 0;
  launch_reduce(queue, rows.rows(), FindBadRowKernel{rows, materials}, Kokkos::Min<std::int64_t>(first_bad));
  if (first_bad < rows.rows()) refuse_row(queue, rows, first_bad, materials);
}

SlotTiles tile_slots(Queue const& queue, MapState const& map, SlotLayout const& layout,
                     std::int64_t partials) {
  SlotTiles tiles{};
  tiles.map = map.index(layout);
  tiles.list_of_environment = map.list_of_environment.data();
  tiles.lists = map.catalogue.lists;
  // CPU threads get rows on cache lines of their own. Tiles are longer than rows, which bounds the counters.
  tiles.row_length = on_gpu ? tiles.lists : tiles.lists + 32;
  std::int64_t const length = on_gpu ? 64 : (layout.cells + partials) / (8 * queue.space().concurrency());
  tiles.tile_length = static_cast<int>(math::max(length, 2 * tiles.row_length));
  tiles.cell_tiles = static_cast<int>(ceil_div<std::int64_t>(layout.cells, tiles.tile_length));
  tiles.tiles = tiles.cell_tiles + static_cast<int>(partials / tiles.tile_length) + 1;
  return tiles;
}
}  // namespace

void build_map(Queue const& queue, MapState& map, std::int64_t cells, CsrArrays const& rows) {
  require_slots_within_limit("cells", cells);
  require_valid_rows(queue, rows, map.catalogue.material_count());
  NextComposition const composition{rows, map.environment_of_material.data(), map.catalogue.material_count()};

  SlotLayout& layout = map.layout;
  layout.cells = static_cast<int>(cells);
  layout.environment_offsets =
      allocate<std::uint32_t>(queue, "trowel::materials::environment_offsets", cells + 1);
  if (map.catalogue.is_nested()) {
    layout.material_offsets = allocate<int>(queue, "trowel::materials::material_offsets", cells + 1);
  }
  auto const total = allocate<std::uint64_t>(queue, "trowel::materials::total", 1);
  launch_scan(queue, cells + 1,
              OffsetPartialsKernel{composition, layout.cells, layout.environment_offsets.data(),
                                   layout.material_offsets.data(), total.data()});
  std::uint64_t const sum = to_host(queue, total)[0];
  std::int64_t const environment_partials = sum & 0xffffffff, partials = environment_partials + (sum >> 32);
  require_slots_within_limit("slots", cells + partials);
  layout.environments_end = static_cast<int>(cells + environment_partials);
  layout.slots = static_cast<int>(cells + partials);

  layout.tags = allocate<SlotTag>(queue, "trowel::materials::tags", layout.slots);
  layout.cell_of_partial = allocate<int>(queue, "trowel::materials::cell_of_partial", partials);
  launch(queue, cells,
         TagSlotsKernel{composition, map.index(), layout.tags.data(), layout.cell_of_partial.data()});

  SlotTiles tiles = tile_slots(queue, map, layout, partials);
  auto const counters = allocate<std::uint32_t>(queue, "trowel::materials::counters",
                                                std::int64_t{tiles.tiles} * tiles.row_length);
  tiles.counters = counters.data();
  auto const bounds =
      to_device(queue, "trowel::materials::bounds", std::vector<std::uint32_t>(2 * tiles.lists + 1));
  launch(queue, tiles.tiles, CountMembersKernel{tiles});
  launch_scan(queue, std::int64_t{tiles.tiles} * tiles.lists, PositionMembersKernel{tiles, bounds.data()});
  map.list_bounds = to_host(queue, bounds);
  map.listed_slots = allocate<int>(queue, "trowel::materials::listed_slots", map.list_bounds.back());
  launch(queue, tiles.tiles, ListMembersKernel{tiles, map.listed_slots.data()});
  queue.fence("trowel::materials::build");
}
}  // namespace trowel::detail
