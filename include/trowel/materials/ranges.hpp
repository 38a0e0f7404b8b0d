// What a traversal runs over. A range is a small value that kernels capture: `size()` works anywhere, and
// `[]` inside a kernel. It does not keep its map alive, and the map's next update outdates it.
#pragma once
#include <trowel/materials/mixed_cell.hpp>

namespace trowel {
/// The levels of a map below the cell.
enum class Level { environment, material };

/// All cells of a map: `cells[c]` looks cell c up.
class CellRange {
 public:
  CellRange() = default;
  explicit CellRange(detail::MapIndex const& map) : map_(map) {}

  KOKKOS_FUNCTION int size() const { return map_.cells; }

  KOKKOS_FORCEINLINE_FUNCTION MixedCell operator[](int cell) const {
    map_.stamp.check_access(cell, size());
    return {map_, cell};
  }

  detail::MapStamp const& stamp() const { return map_.stamp; }

 private:
  detail::MapIndex map_;
};

/// The cells of a Group, in its order. It does not keep the group alive.
class CellSubset {
 public:
  CellSubset() = default;
  CellSubset(detail::MapIndex const& map, int const* cells, int size)
      : map_(map), cells_(cells), size_(size) {}

  KOKKOS_FUNCTION int size() const { return size_; }

  KOKKOS_FORCEINLINE_FUNCTION MixedCell operator[](int position) const {
    map_.stamp.check_access(position, size_);
    return {map_, cells_[position]};
  }

  detail::MapStamp const& stamp() const { return map_.stamp; }

 private:
  detail::MapIndex map_;
  int const* cells_ = nullptr;
  int size_ = 0;
};

/// The slots of one environment or material, one for each cell that holds it. The pure ones come first, by
/// rising cell. The order depends on the composition alone, not on the updates that led to it.
class SlotList {
 public:
  SlotList() = default;
  SlotList(detail::MapIndex const& map, Level level, int const* slots, int size, int pure)
      : map_(map), level_(level), slots_(slots), size_(size), pure_(pure) {}

  KOKKOS_FUNCTION int size() const { return size_; }

  KOKKOS_FORCEINLINE_FUNCTION Slot operator[](int position) const {
    map_.stamp.check_access(position, size_);
    return map_.slot_at(slots_[position]);
  }

  /// In the cells that hold no other environment or, for a material, no other material.
  SlotList pure() const { return {map_, level_, slots_, pure_, pure_}; }
  /// In all other cells.
  SlotList mixed() const { return {map_, level_, slots_ + pure_, size_ - pure_, 0}; }

  Level level() const { return level_; }
  detail::MapStamp const& stamp() const { return map_.stamp; }

 private:
  detail::MapIndex map_;
  Level level_ = Level::material;
  int const* slots_ = nullptr;
  int size_ = 0, pure_ = 0;
};

/// The slots of all environments, or of all materials, in their order in memory, which is the fastest.
/// `[]` gives a false Slot at the positions that hold none, and traversals skip those.
class LevelRange {
 public:
  LevelRange() = default;
  LevelRange(detail::MapIndex const& map, Level level, detail::SlotInterval slots)
      : map_(map), level_(level), slots_(slots) {}

  KOKKOS_FUNCTION int size() const { return slots_.size(); }

  KOKKOS_FORCEINLINE_FUNCTION Slot operator[](int position) const {
    map_.stamp.check_access(position, size());
    int const index = slots_.begin + position, tag = map_.tags[index];
    bool const is_present = level_ == Level::material ? tag >= 0 : tag != detail::no_constituent;
    return is_present ? map_.slot_at(index) : Slot();
  }

  /// As those of a SlotList.
  LevelRange pure() const { return {map_, level_, {slots_.begin, map_.cells}}; }
  LevelRange mixed() const { return {map_, level_, {map_.cells, slots_.end}}; }

  Level level() const { return level_; }
  detail::MapStamp const& stamp() const { return map_.stamp; }

 private:
  detail::MapIndex map_;
  Level level_ = Level::material;
  detail::SlotInterval slots_ = {0, 0};
};
}  // namespace trowel
