#pragma once
#include <trowel/basis/cell_basis.hpp>

#include <vector>

namespace trowel::detail {
/// One way to cut a reference cell into children of its own type and orientation.
struct Subdivision {
  /// children x vertices: nodes of the shape's `quadratic_type`.
  std::vector<int> vertices;

  /// The parent's geometry basis at each node of each child.
  basis::Table weights;
};

/// The tetrahedron has three, as its inner octahedron is cut along the diagonal between the edge nodes
/// `octahedron_diagonals[i]`. The other shapes have one.
std::vector<Subdivision> subdivisions(basis::CellType type);

inline constexpr int octahedron_diagonals[3][2] = {{4, 8}, {5, 7}, {6, 9}};
}  // namespace trowel::detail
