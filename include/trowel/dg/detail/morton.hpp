// Cells of a tree along the Z-order curve. A position on the curve interleaves the bits of the coordinates of
// a cell of the finest level, axis 0 lowest. A cell covers a range of positions, which starts at its anchor.
#pragma once
#include <trowel/dg/faces.hpp>

#include <cstdint>

namespace trowel::dg::detail {
/// A cell's anchor above its level, so that the keys of a tree's elements ascend along the curve.
using CellKey = std::uint64_t;

struct MortonCurve {
  static constexpr int level_bits = 5;
  int dimension;

  KOKKOS_FUNCTION static constexpr CellKey key(std::uint64_t anchor, int level) {
    return anchor << level_bits | static_cast<CellKey>(level);
  }
  KOKKOS_FUNCTION static constexpr std::uint64_t anchor(CellKey key) { return key >> level_bits; }
  KOKKOS_FUNCTION static constexpr int level(CellKey key) {
    return static_cast<int>(key % (1 << level_bits));
  }

  KOKKOS_FUNCTION constexpr int max_level() const { return dimension == 3 ? 19 : 29; }
  KOKKOS_FUNCTION constexpr int children() const { return 1 << dimension; }

  /// The positions that a cell of `cell_level` covers.
  KOKKOS_FUNCTION constexpr std::uint64_t span(int cell_level) const {
    return std::uint64_t{1} << dimension * (max_level() - cell_level);
  }

  /// The first position after `cell`.
  KOKKOS_FUNCTION constexpr std::uint64_t end(CellKey cell) const { return anchor(cell) + span(level(cell)); }

  KOKKOS_FUNCTION constexpr CellKey parent(CellKey cell) const {
    return key(anchor(cell) & -span(level(cell) - 1), level(cell) - 1);
  }

  /// Bit k of `which` is set in the upper half along axis k.
  KOKKOS_FUNCTION constexpr CellKey child(CellKey cell, int which) const {
    return key(anchor(cell) + which * span(level(cell) + 1), level(cell) + 1);
  }

  /// Which child of its parent `cell` is.
  KOKKOS_FUNCTION constexpr int which_child(CellKey cell) const {
    return static_cast<int>(anchor(cell) >> dimension * (max_level() - level(cell))) & (children() - 1);
  }

  /// The bits of a position that hold the coordinate along `axis`.
  KOKKOS_FUNCTION constexpr std::uint64_t axis_bits(int axis) const {
    std::uint64_t const pattern = dimension == 1   ? ~std::uint64_t{0}
                                  : dimension == 2 ? 0x5555555555555555
                                                   : 0x1249249249249249;
    return pattern << axis & (span(0) - 1);
  }

  /// The cell of equal level across `face`, where the domain is periodic.
  KOKKOS_FUNCTION constexpr CellKey across(CellKey cell, int face) const {
    std::uint64_t const bits = axis_bits(axis_of(face)), step = span(level(cell)) << axis_of(face);
    // With the other axes' bits all set, or all clear, a carry or a borrow passes through them.
    std::uint64_t const moved = is_upper(face) ? (anchor(cell) | ~bits) + step : (anchor(cell) & bits) - step;
    return key((moved & bits) | (anchor(cell) & ~bits), level(cell));
  }

  /// The cell of half the edge of `cell` that lies against `face`, at `position` as in a Mortar. At the
  /// finest level, the cell across.
  KOKKOS_FUNCTION constexpr CellKey facing(CellKey cell, int face, int position) const {
    if (level(cell) == max_level()) return across(cell, face);
    int const below = (1 << axis_of(face)) - 1;
    return child(across(cell, face),
                 (position & below) | (is_upper(face) ? 0 : below + 1) | (position & ~below) << 1);
  }

  /// Where in its parent's face `cell` lies, as in a Mortar.
  KOKKOS_FUNCTION constexpr int position_in_face(CellKey cell, int face) const {
    int const below = (1 << axis_of(face)) - 1;
    return (which_child(cell) & below) | (which_child(cell) >> 1 & ~below);
  }

  KOKKOS_FUNCTION constexpr bool is_on_border(CellKey cell, int face) const {
    return (anchor(is_upper(face) ? across(cell, face) : cell) & axis_bits(axis_of(face))) == 0;
  }

  /// How many cells of its level lie below `cell` along `axis`.
  KOKKOS_FUNCTION constexpr int coordinate(CellKey cell, int axis) const {
    std::uint64_t const bits = anchor(cell) >> (dimension * (max_level() - level(cell)) + axis);
    int value = 0;
    for (int bit = 0; bit < level(cell); ++bit) value |= static_cast<int>(bits >> dimension * bit & 1) << bit;
    return value;
  }
};

/// The element that covers the anchor of `cell`. The search widens from `near`, since neighbours in space are
/// mostly close on the curve.
KOKKOS_INLINE_FUNCTION int find_element(CellKey const* keys, int count, CellKey cell, int near) {
  CellKey const bound = MortonCurve::key(MortonCurve::anchor(cell) + 1, 0);
  int low = near, high = near + 1;
  for (int step = 1; keys[low] >= bound; step *= 2) {
    high = low;
    low = low > step ? low - step : 0;
  }
  for (int step = 1; high < count && keys[high] < bound; step *= 2) {
    low = high;
    high = count - high > step ? high + step : count;
  }
  while (high - low > 1) {
    int const middle = low + (high - low) / 2;
    bool const is_below = keys[middle] < bound;
    low = is_below ? middle : low;
    high = is_below ? high : middle;
  }
  return low;
}
}  // namespace trowel::dg::detail
