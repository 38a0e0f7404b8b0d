// What a traversal runs over. A range is a small value that kernels capture: `size()` works anywhere, and
// `[]` inside a kernel. It does not keep its map alive, and the map's next update outdates it.
//
// `[]` has two halves, which a traversal calls apart: `load` reads the map, and `item` uses what was read.
#pragma once
#include <trowel/core/math.hpp>
#include <trowel/materials/mixed_cell.hpp>

namespace trowel {
namespace detail {
class ListChunks;
struct RangeWalk;
}  // namespace detail

/// The levels of a map below the cell.
enum class Level { environment, material };

/// All cells of a map: `cells[c]` looks cell c up.
class CellRange {
 public:
  CellRange() = default;
  /// For Trowel's own use.
  explicit CellRange(detail::MapIndex const& map) : map_(map) {}

  KOKKOS_FUNCTION int size() const { return map_.cells; }

  KOKKOS_FORCEINLINE_FUNCTION MixedCell operator[](int cell) const {
    map_.stamp.check_access(cell, size());
    return item(cell, load(cell));
  }

  /// Which cells of a stencil hold a material: bit k is set if `stencil[k]` does. A negative number stands
  /// for no cell. This is faster than asking one cell after the other.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t holders(int const (&stencil)[Count], int material) const {
    static_assert(Count <= 32, "trowel::CellRange::holders: a stencil has at most 32 cells");
    if (size() == 0 || material < 0 || material >= map_.materials) return 0;
    std::uint32_t found = 0;
    TROWEL_UNROLL
    for (int k = 0; k < Count; ++k) {
      if ((bits_of(stencil[k]) & detail::material_bit(material)) && stencil[k] >= 0) found |= 1U << k;
    }
    if (map_.has_exact_bits) return found;
    TROWEL_UNROLL
    for (int k = 0; k < Count; ++k) {
      if ((found >> k & 1) && map_.find_material(stencil[k], material) < 0) found ^= 1U << k;
    }
    return found;
  }

  /// For Trowel's own use.
  detail::MapStamp const& stamp() const { return map_.stamp; }

 private:
  friend struct detail::RangeWalk;
  /// Those of cell 0 for a negative number, so that the load needs no branch.
  KOKKOS_FORCEINLINE_FUNCTION detail::MaterialBits bits_of(int cell) const {
    map_.stamp.check_access(math::max(cell, 0), size());
    return map_.material_bits[math::max(cell, 0)];
  }
  KOKKOS_FORCEINLINE_FUNCTION detail::CellOffsets load(int cell) const { return map_.offsets_of(cell); }
  KOKKOS_FORCEINLINE_FUNCTION MixedCell item(int cell, detail::CellOffsets offsets) const {
    return {map_, cell, offsets};
  }

  detail::MapIndex map_;
};

/// The cells of a Group, in its order. It does not keep the group alive.
class CellSubset {
 public:
  CellSubset() = default;
  /// For Trowel's own use.
  CellSubset(detail::MapIndex const& map, int const* cells, int size)
      : map_(map), cells_(cells), size_(size) {}

  KOKKOS_FUNCTION int size() const { return size_; }

  KOKKOS_FORCEINLINE_FUNCTION MixedCell operator[](int position) const {
    map_.stamp.check_access(position, size_);
    return item(position, load(position));
  }

  /// For Trowel's own use.
  detail::MapStamp const& stamp() const { return map_.stamp; }

 private:
  friend struct detail::RangeWalk;
  KOKKOS_FORCEINLINE_FUNCTION int load(int position) const { return cells_[position]; }
  KOKKOS_FORCEINLINE_FUNCTION MixedCell item(int /*position*/, int cell) const { return {map_, cell}; }

  detail::MapIndex map_;
  int const* cells_ = nullptr;
  int size_ = 0;
};

/// The slots of one environment or material, one for each cell that holds it. The pure ones come first, by
/// rising cell. The order depends on the composition alone, not on the updates that led to it.
class SlotList {
 public:
  SlotList() = default;
  /// For Trowel's own use. `material` is that of all the slots, or -1 for an environment of several.
  KOKKOS_FUNCTION SlotList(detail::MapIndex const& map, Level level, int material, int const* slots, int size,
                           int pure)
      : map_(map), level_(level), material_(material), slots_(slots), size_(size), pure_(pure) {}

  KOKKOS_FUNCTION int size() const { return size_; }

  KOKKOS_FORCEINLINE_FUNCTION Slot operator[](int position) const {
    map_.stamp.check_access(position, size_);
    return item(position, load(position));
  }

  /// In the cells that hold no other environment or, for a material, no other material.
  SlotList pure() const { return {map_, level_, material_, slots_, pure_, pure_}; }
  /// In all other cells.
  SlotList mixed() const { return {map_, level_, material_, slots_ + pure_, size_ - pure_, 0}; }

  Level level() const { return level_; }
  /// For Trowel's own use.
  detail::MapStamp const& stamp() const { return map_.stamp; }

 private:
  friend class detail::ListChunks;
  friend struct detail::RangeWalk;
  KOKKOS_FORCEINLINE_FUNCTION int load(int position) const { return slots_[position]; }
  KOKKOS_FORCEINLINE_FUNCTION Slot item(int /*position*/, int index) const {
    return map_.slot(index, map_.cell_of(index), material_ >= 0 ? material_ : map_.tags[index]);
  }

  detail::MapIndex map_;
  Level level_ = Level::material;
  int material_ = -1;
  int const* slots_ = nullptr;
  int size_ = 0, pure_ = 0;
};

/// The slots of all environments, or of all materials, in their order in memory, which is the fastest.
/// `[]` gives a false Slot at the positions that hold none, and traversals skip those.
class LevelRange {
 public:
  LevelRange() = default;
  /// For Trowel's own use.
  LevelRange(detail::MapIndex const& map, Level level, detail::SlotInterval slots)
      : map_(map), level_(level), slots_(slots) {}

  KOKKOS_FUNCTION int size() const { return slots_.size(); }

  KOKKOS_FORCEINLINE_FUNCTION Slot operator[](int position) const {
    map_.stamp.check_access(position, size());
    return item(position, load(position));
  }

  /// As those of a SlotList.
  LevelRange pure() const { return {map_, level_, {slots_.begin, map_.cells}}; }
  LevelRange mixed() const { return {map_, level_, {map_.cells, slots_.end}}; }

  Level level() const { return level_; }
  /// For Trowel's own use.
  detail::MapStamp const& stamp() const { return map_.stamp; }

 private:
  friend struct detail::RangeWalk;
  struct Loaded {
    detail::SlotTag tag;
    int cell;
  };
  KOKKOS_FORCEINLINE_FUNCTION Loaded load(int position) const {
    return {map_.tags[slots_.begin + position], map_.cell_of(slots_.begin + position)};
  }
  KOKKOS_FORCEINLINE_FUNCTION Slot item(int position, Loaded loaded) const {
    bool const is_present =
        level_ == Level::material ? loaded.tag >= 0 : loaded.tag != detail::no_constituent;
    return is_present ? map_.slot(slots_.begin + position, loaded.cell, loaded.tag) : Slot();
  }

  detail::MapIndex map_;
  Level level_ = Level::material;
  detail::SlotInterval slots_ = {0, 0};
};
}  // namespace trowel
