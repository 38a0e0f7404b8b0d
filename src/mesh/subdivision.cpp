#include <mesh/detail/subdivision.hpp>

#include <algorithm>

namespace trowel::detail {
namespace {
/// The child at each vertex is the parent, shrunk to half towards that vertex.
std::vector<int> corner_children(basis::ReferenceCell const& full) {
  std::vector<int> vertices;
  for (int child = 0; child < full.vertex_count; ++child) {
    for (int v = 0; v < full.vertex_count; ++v) {
      basis::ReferencePoint middle;
      for (int d = 0; d < 3; ++d) middle[d] = (full.nodes[child][d] + full.nodes[v][d]) / 2;
      auto const node = std::find(full.nodes.begin(), full.nodes.end(), middle);
      vertices.push_back(static_cast<int>(node - full.nodes.begin()));
    }
  }
  return vertices;
}

/// What the corner children leave of a simplex, for each way to cut it.
std::vector<std::vector<int>> inner_children(basis::Shape shape) {
  if (shape == basis::Shape::triangle) return {{5, 3, 4}};
  if (shape != basis::Shape::tetrahedron) return {{}};
  // The other four corners of the octahedron, counterclockwise round each diagonal.
  constexpr int rings[3][4] = {{5, 6, 7, 9}, {4, 9, 8, 6}, {4, 5, 8, 7}};
  std::vector<std::vector<int>> ways;
  for (int way = 0; way < 3; ++way) {
    auto& vertices = ways.emplace_back();
    for (int i = 0; i < 4; ++i) {
      vertices.insert(vertices.end(), {octahedron_diagonals[way][0], octahedron_diagonals[way][1],
                                       rings[way][i], rings[way][(i + 1) % 4]});
    }
  }
  return ways;
}
}  // namespace

std::vector<Subdivision> subdivisions(basis::CellType type) {
  basis::ReferenceCell const& cell = basis::reference_cell(type);
  basis::ReferenceCell const& full = basis::reference_cell(basis::quadratic_type(cell.shape));
  std::vector<Subdivision> ways;
  for (auto const& inner : inner_children(cell.shape)) {
    std::vector<int> vertices = corner_children(full);
    vertices.insert(vertices.end(), inner.begin(), inner.end());
    std::vector<basis::ReferencePoint> places;
    for (std::size_t first = 0; first < vertices.size(); first += cell.vertex_count) {
      for (auto const& around : cell.node_vertices) {
        basis::ReferencePoint& mean = places.emplace_back();
        for (int v : around) {
          for (int d = 0; d < 3; ++d) {
            mean[d] += full.nodes[vertices[first + v]][d] / static_cast<double>(around.size());
          }
        }
      }
    }
    ways.push_back({vertices, basis::tabulate(type, places)});
  }
  return ways;
}
}  // namespace trowel::detail
