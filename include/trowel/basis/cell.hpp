// Reference cells. Their coordinates and the order of their nodes are Gmsh's: lines, quadrilaterals and
// hexahedra span [-1, 1] in each direction; triangles and tetrahedra have a vertex at 0 and one at 1 on each
// axis.
#pragma once
#include <array>
#include <vector>

namespace trowel::basis {
enum class Shape { point, line, triangle, quadrilateral, tetrahedron, hexahedron };

/// A shape and the number of nodes that give its geometry.
enum class CellType { point, line2, line3, tri3, tri6, quad4, quad8, quad9, tet4, tet10, hex8, hex20, hex27 };

/// Coordinates in a reference cell; those beyond its dimension are 0.
using ReferencePoint = std::array<double, 3>;

struct ReferenceCell {
  char const* name;  ///< as the enumerator is spelt
  Shape shape;
  int dimension;
  int order;  ///< of the geometry: 1 or 2
  int vertex_count;
  CellType facet_type;

  /// The vertices come first, then the centres of the edges, of the faces and of the cell, if they are nodes.
  std::vector<ReferencePoint> nodes;

  /// For each node, the vertices whose mean it is.
  std::vector<std::vector<int>> node_vertices;

  /// The two vertices of each edge.
  std::vector<std::vector<int>> edges;

  /// The nodes of each side, in the order of `facet_type`. They run counterclockwise round a 2D cell, and
  /// counterclockwise as seen from outside a 3D cell.
  std::vector<std::vector<int>> facets;

  int node_count() const { return static_cast<int>(nodes.size()); }
};

/// \throws InvalidArgument if `type` is none of the enumerators.
ReferenceCell const& reference_cell(CellType type);

/// The type that has vertices only.
CellType linear_type(Shape shape);

/// The second-order type with the most nodes.
CellType quadratic_type(Shape shape);

constexpr bool is_simplex(Shape shape) { return shape == Shape::triangle || shape == Shape::tetrahedron; }
}  // namespace trowel::basis
