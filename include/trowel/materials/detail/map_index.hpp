// A map's composition as kernels read it.
//
// Slots are numbered: the cells; the environments of cells that hold several; the materials of environments
// that hold several in a cell. Both kinds of partial slot are sorted by cell, then by id.
#pragma once
#include <trowel/core/spaces.hpp>
#include <trowel/materials/slot.hpp>

#include <cstdint>

namespace trowel::detail {
#if !defined(NDEBUG) || defined(KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK)
inline constexpr bool checks_material_views = true;
#else
inline constexpr bool checks_material_views = false;
#endif

/// Tells whether a map has changed since a view of it was taken.
struct MapStamp {
  std::uint32_t const* on_device = nullptr;
  std::uint32_t const* on_host = nullptr;
  std::uint32_t taken = 0;

  KOKKOS_FORCEINLINE_FUNCTION void check_access([[maybe_unused]] std::int64_t index,
                                                [[maybe_unused]] std::int64_t end) const {
    if constexpr (checks_material_views) {
      if (index < 0 || index >= end) Kokkos::abort("trowel: a material view has no such slot or position");
      if (*on_device != taken) Kokkos::abort("trowel: a material view is outdated by an update of its map");
    }
  }
};

/// What a slot holds: a material's id, `no_constituent`, or the tag of an environment with several materials.
using SlotTag = std::int16_t;
inline constexpr int no_constituent = -1;

/// Turns an environment's id into its tag, and back.
KOKKOS_FORCEINLINE_FUNCTION constexpr int flip_environment_tag(int value) { return -2 - value; }

struct SlotTags {
  SlotTag const* tags = nullptr;
  int const* environment_of_material = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION int environment(int tag) const {
    return tag >= 0 ? environment_of_material[tag] : flip_environment_tag(tag);
  }

  /// The compiler drops the loads of whatever the kernel does not ask the slot for.
  KOKKOS_FORCEINLINE_FUNCTION Slot slot(int index, int cell) const {
    int const tag = tags[index];
    return {index, cell, environment(tag), tag >= 0 ? tag : -1};
  }
};

struct SlotInterval {
  int begin, end;

  KOKKOS_FORCEINLINE_FUNCTION int size() const { return end - begin; }
};

/// Set in a cell's environment offset if it holds exactly one environment, which then has the cell's slot.
inline constexpr std::uint32_t sole_environment_bit = 1U << 31;

struct MapIndex : SlotTags {
  std::uint32_t const* environment_offsets = nullptr;  ///< per cell, and one more
  std::uint32_t const* material_offsets =
      nullptr;                           ///< likewise, from `environments_end`; null if none can exist
  int const* cell_of_partial = nullptr;  ///< per slot from `cells` on
  int cells = 0, environments_end = 0;
  MapStamp stamp;

  KOKKOS_FORCEINLINE_FUNCTION SlotInterval environment_slots(int cell) const {
    std::uint32_t const begin = environment_offsets[cell], end = environment_offsets[cell + 1];
    bool const sole = begin & sole_environment_bit;
    return {sole ? cell : static_cast<int>(begin),
            sole ? cell + 1 : static_cast<int>(end & ~sole_environment_bit)};
  }

  KOKKOS_FORCEINLINE_FUNCTION SlotInterval material_partials(int cell) const {
    if (!material_offsets) return {0, 0};
    return {static_cast<int>(environments_end + material_offsets[cell]),
            static_cast<int>(environments_end + material_offsets[cell + 1])};
  }

  KOKKOS_FORCEINLINE_FUNCTION Slot slot_at(int index) const {
    return slot(index, index < cells ? index : cell_of_partial[index - cells]);
  }
};
}  // namespace trowel::detail
