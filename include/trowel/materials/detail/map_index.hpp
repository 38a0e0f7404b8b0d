// A map's composition as kernels read it.
//
// Slots are numbered: the cells; the environments of cells that hold several; the materials of environments
// that hold several in a cell. Both kinds of partial slot are sorted by cell, then by id.
#pragma once
#include <trowel/core/detail/vector_hints.hpp>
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
  KOKKOS_FORCEINLINE_FUNCTION Slot slot(int index, int cell) const { return slot(index, cell, tags[index]); }

  KOKKOS_FORCEINLINE_FUNCTION Slot slot(int index, int cell, int tag) const {
    return {index, cell, environment(tag), tag >= 0 ? tag : -1};
  }
};

struct SlotInterval {
  int begin, end;

  KOKKOS_FORCEINLINE_FUNCTION int size() const { return end - begin; }
};

/// Set in a cell's environment offset if it holds exactly one environment, which then has the cell's slot.
inline constexpr std::uint32_t sole_environment_bit = 1U << 31;

/// The environment offsets of a cell and of the next.
struct CellOffsets {
  std::uint32_t begin, end;

  KOKKOS_FORCEINLINE_FUNCTION SlotInterval environment_slots(int cell) const {
    bool const sole = begin & sole_environment_bit;
    return {sole ? cell : static_cast<int>(begin),
            sole ? cell + 1 : static_cast<int>(end & ~sole_environment_bit)};
  }
};

/// A cell's materials as one word. Ids that are `material_bit_count` apart share a bit.
using MaterialBits = std::uint64_t;
inline constexpr int material_bit_count = 64;

KOKKOS_FORCEINLINE_FUNCTION MaterialBits material_bit(int material) {
  return MaterialBits{1} << (material & (material_bit_count - 1));
}

KOKKOS_FORCEINLINE_FUNCTION int count_bits(MaterialBits bits) {
#ifdef __CUDA_ARCH__
  return __popcll(bits);
#else
  return __builtin_popcountll(bits);
#endif
}

struct MapIndex : SlotTags {
  MaterialBits const* material_bits = nullptr;         ///< per cell
  std::uint32_t const* environment_offsets = nullptr;  ///< per cell, and one more
  /// Likewise, from `environments_end`; null if no material can have a partial slot of its own.
  std::uint32_t const* material_offsets = nullptr;
  int const* cell_of_partial = nullptr;  ///< per slot from `cells` on
  int cells = 0, environments_end = 0, materials = 0;
  /// Whether each material has a bit and an environment to itself, so that the bits below it count the slots
  /// before its own.
  bool has_exact_bits = false;
  MapStamp stamp;

  KOKKOS_FORCEINLINE_FUNCTION CellOffsets offsets_of(int cell) const {
    return {environment_offsets[cell], environment_offsets[cell + 1]};
  }
  KOKKOS_FORCEINLINE_FUNCTION SlotInterval environment_slots(int cell) const {
    return offsets_of(cell).environment_slots(cell);
  }

  // The partial slots of `count` cells from `cell` on.
  KOKKOS_FORCEINLINE_FUNCTION SlotInterval environment_partials(int cell, int count = 1) const {
    return {static_cast<int>(environment_offsets[cell] & ~sole_environment_bit),
            static_cast<int>(environment_offsets[cell + count] & ~sole_environment_bit)};
  }
  KOKKOS_FORCEINLINE_FUNCTION SlotInterval material_partials(int cell, int count = 1) const {
    if (!material_offsets) return {0, 0};
    return {static_cast<int>(environments_end + material_offsets[cell]),
            static_cast<int>(environments_end + material_offsets[cell + count])};
  }

  KOKKOS_FORCEINLINE_FUNCTION int cell_of(int slot) const {
    return slot < cells ? slot : cell_of_partial[slot - cells];
  }

  /// The slot of a material in a cell, or -1.
  KOKKOS_FORCEINLINE_FUNCTION int find_material(int cell, int material) const {
    MaterialBits const bits = material_bits[cell], bit = material_bit(material);
    if (!(bits & bit) || material < 0 || material >= materials) return -1;
    if (has_exact_bits) return exact_slot(cell, bits, bit);
    int const partial = find_tag(material_partials(cell), material);
    return partial >= 0 ? partial : find_tag(environment_slots(cell), material);
  }

  KOKKOS_FORCEINLINE_FUNCTION int exact_slot(int cell, MaterialBits bits, MaterialBits bit) const {
    return bits == bit ? cell : static_cast<int>(environment_offsets[cell]) + count_bits(bits & (bit - 1));
  }

  KOKKOS_FORCEINLINE_FUNCTION int find_tag(SlotInterval slots, int tag) const {
    TROWEL_KEEP_ROLLED
    for (int slot = slots.begin; slot < slots.end; ++slot) {
      if (tags[slot] == tag) return slot;
    }
    return -1;
  }
};
}  // namespace trowel::detail
