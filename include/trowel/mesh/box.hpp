#pragma once
#include <trowel/mesh/mesh.hpp>

#include <array>

namespace trowel {
/// A box cut into `divisions` bricks along each axis. A brick is one quadrilateral or hexahedron, two
/// triangles or six tetrahedra, of either order. A 2D type ignores the third entry of each argument.
///
/// The cells are the group 1, "box". The sides are the facet groups 1 to 6: "xmin", "xmax", "ymin", "ymax",
/// "zmin", "zmax". Nodes and bricks are numbered with x fastest.
///
/// \throws InvalidArgument if `type` is a point or a line, the box is empty, or its counts pass 32 bits.
/// \throws OutOfMemory at once, if the machine cannot hold it.
Mesh box_mesh(CellType type, std::array<int, 3> divisions, std::array<double, 3> lower = {0, 0, 0},
              std::array<double, 3> upper = {1, 1, 1});
}  // namespace trowel
