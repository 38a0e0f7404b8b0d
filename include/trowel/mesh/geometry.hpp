#pragma once
#include <trowel/mesh/mesh.hpp>

#include <array>
#include <vector>

namespace trowel {
/// The area or volume of each cell, exact for curved cells too. It is negative for a cell whose nodes run
/// clockwise, that is, where the Jacobian's determinant is negative.
std::vector<double> signed_cell_measures(Mesh const& mesh);

/// The area or volume of all cells.
double measure(Mesh const& mesh);

/// The area or volume of the cells in the group `tag`. \throws InvalidArgument if there is no such group.
double measure(Mesh const& mesh, int tag);

/// In 2D the third coordinates are 0.
struct BoundingBox {
  std::array<double, 3> lower{}, upper{};
};

/// Of the nodes that cells use.
BoundingBox bounding_box(Mesh const& mesh);
}  // namespace trowel
