// A box of equal cells, numbered with x fastest: the whole domain, or one rank's block of it.
#pragma once
#include <trowel/core.hpp>

namespace trowel::hydro {
/// With `ghosts`, the last layer of cells holds copies of another rank's.
enum class Boundary { wall, open, periodic, ghosts };

/// The two faces of a cell along an axis are its sides 0 and 1. This is the direction out of one.
KOKKOS_INLINE_FUNCTION int outward(int side) { return 2 * side - 1; }

struct Axis {
  int index = 0, cells = 1, stride = 1;
  int first = 0;  ///< the position of the first cell in the whole domain
  double origin = 0, spacing = 1;
  Boundary ends[2] = {Boundary::wall, Boundary::wall};

  KOKKOS_FUNCTION int position(int cell) const { return cell / stride % cells; }

  /// The coordinate of the point that lies the share `within` of the way through the cell.
  KOKKOS_FUNCTION double coordinate(int cell, double within) const {
    return origin + (first + position(cell) + within) * spacing;
  }

  /// Whether the box ends on this side of the cell, with a boundary of this kind.
  KOKKOS_FUNCTION bool ends_at(int cell, int side, Boundary kind) const {
    return ends[side] == kind && position(cell) == side * (cells - 1);
  }

  /// The cell beyond a face. At a wall or an open end, that is the cell itself.
  KOKKOS_FUNCTION int neighbour(int cell, int side) const {
    if (position(cell) != side * (cells - 1)) return cell + outward(side) * stride;
    return ends[side] == Boundary::periodic ? cell - outward(side) * (cells - 1) * stride : cell;
  }

  /// Whether gas can pass from a neighbour through this face.
  KOKKOS_FUNCTION bool has_neighbour(int cell, int side) const {
    return ends[side] == Boundary::periodic || position(cell) != side * (cells - 1);
  }
};

/// The axes past `dimension` have one cell of width 1.
struct Grid {
  int dimension = 1;
  Axis axes[3] = {{0}, {1}, {2}};

  KOKKOS_FUNCTION bool is_ghost(int cell) const {
    for (Axis const& axis : axes) {
      if (axis.ends_at(cell, 0, Boundary::ghosts) || axis.ends_at(cell, 1, Boundary::ghosts)) return true;
    }
    return false;
  }

  std::int64_t cell_count() const { return std::int64_t{axes[0].cells} * axes[1].cells * axes[2].cells; }
  double cell_volume() const { return axes[0].spacing * axes[1].spacing * axes[2].spacing; }
};
}  // namespace trowel::hydro
