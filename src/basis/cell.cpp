#include <trowel/basis/cell.hpp>
#include <trowel/core/error.hpp>

#include <algorithm>
#include <string>

namespace trowel::basis {
namespace {
using VertexLists = std::vector<std::vector<int>>;

struct Topology {
  int dimension;
  std::vector<ReferencePoint> vertices;
  VertexLists edges, facets;
};

Topology topology(Shape shape) {
  // clang-format off
  switch (shape) {
    case Shape::line:
      return {1, {{-1, 0, 0}, {1, 0, 0}}, {{0, 1}}, {{0}, {1}}};
    case Shape::triangle:
      return {2, {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1}, {1, 2}, {2, 0}}, {{0, 1}, {1, 2}, {2, 0}}};
    case Shape::quadrilateral:
      return {2, {{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}},
              {{0, 1}, {1, 2}, {2, 3}, {3, 0}}, {{0, 1}, {1, 2}, {2, 3}, {3, 0}}};
    case Shape::tetrahedron:
      return {3, {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
              {{0, 1}, {1, 2}, {2, 0}, {3, 0}, {3, 2}, {3, 1}},
              {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {3, 1, 2}}};
    case Shape::hexahedron:
      return {3, {{-1, -1, -1}, {1, -1, -1}, {1, 1, -1}, {-1, 1, -1}, {-1, -1, 1}, {1, -1, 1}, {1, 1, 1}, {-1, 1, 1}},
              {{0, 1}, {0, 3}, {0, 4}, {1, 2}, {1, 5}, {2, 3}, {2, 6}, {3, 7}, {4, 5}, {4, 7}, {5, 6}, {6, 7}},
              {{0, 3, 2, 1}, {0, 1, 5, 4}, {0, 4, 7, 3}, {1, 2, 6, 5}, {2, 3, 7, 6}, {4, 5, 6, 7}}};
    default:
      return {0, {{0, 0, 0}}, {}, {}};
  }
  // clang-format on
}

/// The vertices, edges, faces and interior, in the order of their nodes. A type's nodes are the first few.
VertexLists parts(Topology const& cell) {
  VertexLists lists;
  std::vector<int> all;
  for (int v = 0; v < static_cast<int>(cell.vertices.size()); ++v) {
    lists.push_back({v});
    all.push_back(v);
  }
  lists.insert(lists.end(), cell.edges.begin(), cell.edges.end());
  if (cell.dimension == 3) lists.insert(lists.end(), cell.facets.begin(), cell.facets.end());
  lists.push_back(all);
  return lists;
}

/// The nodes on the side that has the vertices `side`.
std::vector<int> facet_nodes(VertexLists const& node_vertices, std::vector<int> const& side) {
  std::size_t const count = side.size();
  VertexLists centres;
  for (std::size_t v = 0; count > 2 && v < count; ++v) centres.push_back({side[v], side[(v + 1) % count]});
  if (count > 1) centres.push_back(side);

  std::vector<int> nodes = side;
  for (auto const& centre : centres) {
    auto const node = std::find_if(node_vertices.begin(), node_vertices.end(), [&](auto const& vertices) {
      return std::is_permutation(vertices.begin(), vertices.end(), centre.begin(), centre.end());
    });
    if (node != node_vertices.end()) nodes.push_back(static_cast<int>(node - node_vertices.begin()));
  }
  return nodes;
}

ReferenceCell make_cell(char const* name, Shape shape, int node_count, CellType facet_type) {
  Topology const corners = topology(shape);
  int const vertex_count = static_cast<int>(corners.vertices.size());
  int const order = node_count > vertex_count ? 2 : 1;
  ReferenceCell cell{name, shape, corners.dimension, order, vertex_count, facet_type,
                     {},   {},    corners.edges,     {}};
  cell.node_vertices = parts(corners);
  cell.node_vertices.resize(node_count);
  for (auto const& vertices : cell.node_vertices) {
    ReferencePoint& mean = cell.nodes.emplace_back();
    for (int v : vertices) {
      for (int d = 0; d < 3; ++d) mean[d] += corners.vertices[v][d] / static_cast<double>(vertices.size());
    }
  }
  for (auto const& side : corners.facets) cell.facets.push_back(facet_nodes(cell.node_vertices, side));
  return cell;
}

template <class Enum>
std::size_t checked_index(Enum value, std::size_t count, char const* what) {
  auto const index = static_cast<std::size_t>(value);
  if (index >= count) {
    throw InvalidArgument("trowel::basis: " + std::to_string(static_cast<int>(value)) + " is no " + what);
  }
  return index;
}
}  // namespace

ReferenceCell const& reference_cell(CellType type) {
  static std::vector<ReferenceCell> const cells = {
      make_cell("point", Shape::point, 1, CellType::point),
      make_cell("line2", Shape::line, 2, CellType::point),
      make_cell("line3", Shape::line, 3, CellType::point),
      make_cell("tri3", Shape::triangle, 3, CellType::line2),
      make_cell("tri6", Shape::triangle, 6, CellType::line3),
      make_cell("quad4", Shape::quadrilateral, 4, CellType::line2),
      make_cell("quad8", Shape::quadrilateral, 8, CellType::line3),
      make_cell("quad9", Shape::quadrilateral, 9, CellType::line3),
      make_cell("tet4", Shape::tetrahedron, 4, CellType::tri3),
      make_cell("tet10", Shape::tetrahedron, 10, CellType::tri6),
      make_cell("hex8", Shape::hexahedron, 8, CellType::quad4),
      make_cell("hex20", Shape::hexahedron, 20, CellType::quad8),
      make_cell("hex27", Shape::hexahedron, 27, CellType::quad9)};
  return cells[checked_index(type, cells.size(), "CellType")];
}

CellType linear_type(Shape shape) {
  constexpr std::array types = {CellType::point, CellType::line2, CellType::tri3,
                                CellType::quad4, CellType::tet4,  CellType::hex8};
  return types[checked_index(shape, types.size(), "Shape")];
}

CellType quadratic_type(Shape shape) {
  constexpr std::array types = {CellType::point, CellType::line3, CellType::tri6,
                                CellType::quad9, CellType::tet10, CellType::hex27};
  return types[checked_index(shape, types.size(), "Shape")];
}
}  // namespace trowel::basis
