// Lists the slots of each environment and material: a stable counting sort of the slots by their tags.
#pragma once
#include <materials/detail/runs.hpp>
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

  /// The counters of neighbouring GPU threads are neighbours.
  KOKKOS_FUNCTION std::uint32_t& counter(std::int64_t tile, std::int64_t list) const {
    return counters[on_gpu ? list * tiles + tile : tile * row_length + list];
  }

  /// Calls `visit(list, slot, count)` for each list that each slot of the tile, or run of like slots, belongs
  /// in.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_member(std::int64_t tile, Visit const& visit) const {
    int const environments_end = static_cast<int>(map.environment_offsets[map.cells]);
    int const slots =
        environments_end + static_cast<int>(map.material_offsets ? map.material_offsets[map.cells] : 0);
    bool const has_cells = tile < cell_tiles;
    std::int64_t const begin = has_cells ? tile * tile_length : map.cells + (tile - cell_tiles) * tile_length;
    std::int64_t const end = math::min(begin + tile_length, has_cells ? map.cells : slots);
    SlotTag const* const tags = map.tags;
    bool const is_nested = map.material_offsets;
    auto const visit_lists = [&](std::int64_t slot, int count) {
      int const tag = tags[slot];
      if (tag >= 0) visit(tag, static_cast<int>(slot), count);
      if (is_nested && tag != no_constituent && slot < environments_end) {
        int const list = list_of_environment[map.environment(tag)];
        if (list != tag) visit(list, static_cast<int>(slot), count);
      }
    };
    std::int64_t slot = begin;
    for (; !on_gpu && has_cells && slot + run_step <= end; slot += run_step) {
      if (holds_for_a_step(slot, [&](std::int64_t s) { return tags[s] == tags[slot]; })) {
        visit_lists(slot, run_step);
      } else {
        for (int k = 0; k < run_step; ++k) visit_lists(slot + k, 1);
      }
    }
    for (; slot < end; ++slot) visit_lists(slot, 1);
  }
};

struct CountMembersKernel {
  static constexpr char const* label = "trowel::materials::count_members";
  SlotTiles tiles;

  KOKKOS_FUNCTION void operator()(std::int64_t tile) const {
    for (int list = 0; list < tiles.lists; ++list) tiles.counter(tile, list) = 0;
    tiles.for_each_member(tile,
                          [&](int list, int /*slot*/, int count) { tiles.counter(tile, list) += count; });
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
    std::uint32_t const count = tiles.counter(tile, list);
    if (is_final) {
      tiles.counter(tile, list) = position;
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
    tiles.for_each_member(tile, [&](int list, int slot, int count) {
      std::uint32_t const position = tiles.counter(tile, list);
      tiles.counter(tile, list) = position + count;
      count_up(slot, listed_slots + position, count);
    });
  }
};
}  // namespace trowel::detail
