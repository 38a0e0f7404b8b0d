// Lists the slots of each environment and material: a stable counting sort of the slots by their tags.
#pragma once
#include <trowel/core/detail/launch.hpp>
#include <trowel/core/math.hpp>
#include <trowel/materials/detail/map_index.hpp>

namespace trowel::detail {
/// One thread takes one tile of slots, and has a row with a counter per list. The cells' tiles come first.
struct SlotTiles {
  MapIndex map;  ///< Its `environments_end` is not read: the host may not know it yet.
  int const* list_of_environment;
  std::uint32_t* counters;
  int lists, row_length, tile_length, cell_tiles, tiles;

  KOKKOS_FUNCTION std::uint32_t* row(std::int64_t tile) const { return counters + tile * row_length; }

  /// Calls `visit(list, slot)` for each list that each slot of the tile belongs in.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_member(std::int64_t tile, Visit const& visit) const {
    int const environments_end = static_cast<int>(map.environment_offsets[map.cells]);
    int const slots =
        environments_end + static_cast<int>(map.material_offsets ? map.material_offsets[map.cells] : 0);
    bool const has_cells = tile < cell_tiles;
    std::int64_t const begin = has_cells ? tile * tile_length : map.cells + (tile - cell_tiles) * tile_length;
    std::int64_t const end = math::min(begin + tile_length, has_cells ? map.cells : slots);
    for (std::int64_t slot = begin; slot < end; ++slot) {
      int const tag = map.tags[slot];
      if (tag >= 0) visit(tag, static_cast<int>(slot));
      if (map.material_offsets && tag != no_constituent && slot < environments_end) {
        int const list = list_of_environment[map.environment(tag)];
        if (list != tag) visit(list, static_cast<int>(slot));
      }
    }
  }
};

struct CountMembersKernel {
  static constexpr char const* label = "trowel::materials::count_members";
  SlotTiles tiles;

  KOKKOS_FUNCTION void operator()(std::int64_t tile) const {
    std::uint32_t* const counts = tiles.row(tile);
    for (int list = 0; list < tiles.lists; ++list) counts[list] = 0;
    tiles.for_each_member(tile, [&](int list, int /*slot*/) { ++counts[list]; });
  }
};

/// Turns the counts into positions, list by list.
struct PositionMembersKernel {
  static constexpr char const* label = "trowel::materials::position_members";
  using value_type = std::uint32_t;
  SlotTiles tiles;
  std::uint64_t* list_bounds;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::uint32_t& position, bool is_final) const {
    std::int64_t const list = i / tiles.tiles, tile = i - list * tiles.tiles;
    std::uint32_t const count = tiles.row(tile)[list];
    if (is_final) {
      tiles.row(tile)[list] = position;
      if (tile == 0) list_bounds[2 * list] = position;
      if (tile == tiles.cell_tiles) list_bounds[2 * list + 1] = position;
      if (list + 1 == tiles.lists && tile + 1 == tiles.tiles) list_bounds[2 * list + 2] = position + count;
    }
    position += count;
  }
};

struct ListMembersKernel {
  static constexpr char const* label = "trowel::materials::list_members";
  SlotTiles tiles;
  int* listed_slots;

  KOKKOS_FUNCTION void operator()(std::int64_t tile) const {
    std::uint32_t* const positions = tiles.row(tile);
    tiles.for_each_member(tile, [&](int list, int slot) { listed_slots[positions[list]++] = slot; });
  }
};
}  // namespace trowel::detail
