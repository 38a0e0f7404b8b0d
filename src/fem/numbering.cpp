// Neighbours agree on the order of the nodes inside an edge or a face, however they are turned, because each
// counts them from the vertex with the lowest number, and on a face first towards its lower neighbour.
#include <fem/detail/space_state.hpp>
#include <mesh/detail/elements.hpp>
#include <mesh/detail/entity_table.hpp>

#include <fmt/format.h>

#include <limits>

namespace trowel::fem::detail {
namespace {
using trowel::detail::EntityTable;
using trowel::detail::for_each_element;
using trowel::detail::pick_vertices;

/// Where the nodes of an element lie among its vertices.
class NodePlaces {
 public:
  explicit NodePlaces(Element const& element) : element_(element), supports_(element.supports()) {}

  std::vector<std::vector<int>> const& supports() const { return supports_; }

  /// The rank of `node` inside its edge or face, for a cell with the mesh's `vertices`.
  int rank(int node, int const* vertices) const {
    int const p = element_.order;
    if (p == 2) return 0;
    auto const& around = supports_[node];
    auto const lower = [&](int a, int b) { return vertices[a] < vertices[b]; };
    int const origin = *std::min_element(around.begin(), around.end(), lower);
    if (around.size() == 2) return steps(node, origin) - 1;
    int next = -1;
    for (int v : around) {
      if (steps(vertex_node(v), origin) == p && (next < 0 || lower(v, next))) next = v;
    }
    int const along = (steps(node, origin) + p - steps(node, next)) / 2, across = steps(node, origin) - along;
    return (along - 1) + (p - 1) * (across - 1);
  }

 private:
  int vertex_node(int vertex) const {
    int node = 0;
    for (int d = 2; d >= 0; --d) {
      node = node * (element_.order + 1) + (element_.corners().nodes[vertex][d] > 0 ? element_.order : 0);
    }
    return node;
  }

  /// The distance on the lattice of a quadrilateral's or a hexahedron's nodes.
  int steps(int node, int vertex) const {
    int const width = element_.order + 1;
    int distance = 0;
    for (int other = vertex_node(vertex); node > 0 || other > 0; node /= width, other /= width) {
      distance += std::abs(node % width - other % width);
    }
    return distance;
  }

  Element element_;
  std::vector<std::vector<int>> supports_;
};

/// The edges, or the quadrilateral faces of 3D cells, if they hold nodes.
template <int N>
EntityTable<N> shared_entities(Mesh const& mesh, int order) {
  return {mesh.node_count(), [&](auto const& add) {
            for (ElementBlock const& block : mesh.cells()) {
              Element const geometry = Element::of_geometry(block.type);
              auto const& corners = geometry.corners();
              auto const& parts = N == 2 ? corners.edges : corners.facets;
              if (order == 1 || parts[0].size() != N) continue;
              for_each_element(block, [&](int, int const* vertices) {
                for (auto const& part : parts) add(pick_vertices<N>(vertices, part));
              });
            }
          }};
}
}  // namespace

std::vector<int> geometry_nodes(ElementBlock const& block) {
  auto const order =
      places_among(Element::of_geometry(block.type).nodes(), basis::reference_cell(block.type).nodes);
  std::vector<int> nodes;
  nodes.reserve(block.nodes.size());
  for_each_element(block, [&](int, int const* listed) {
    for (int i : order) nodes.push_back(listed[i]);
  });
  return nodes;
}

Numbering number_nodes(Mesh const& mesh, int order) {
  auto const edges = shared_entities<2>(mesh, order);
  auto const faces = shared_entities<4>(mesh, order);
  std::int64_t const per_edge = order - 1, first_on_faces = mesh.node_count() + per_edge * edges.size();
  std::vector<int> numbers(first_on_faces + per_edge * per_edge * faces.size(), -1);
  Numbering numbering;
  for (ElementBlock const& block : mesh.cells()) {
    basis::ReferenceCell const& cell = basis::reference_cell(block.type);
    NodePlaces const places({cell.shape, order});
    std::vector<int>& nodes = numbering.cell_nodes.emplace_back();
    nodes.reserve(block.size() * places.supports().size());
    for_each_element(block, [&](int, int const* vertices) {
      for (int i = 0; i < static_cast<int>(places.supports().size()); ++i) {
        auto const& around = places.supports()[i];
        int unshared = -1;
        int* number = &unshared;
        if (around.size() == 1) {
          number = &numbers[vertices[around[0]]];
        } else if (around.size() == 2) {
          number = &numbers[mesh.node_count() + per_edge * edges.find(pick_vertices<2>(vertices, around)) +
                            places.rank(i, vertices)];
        } else if (around.size() == 4 && cell.dimension == 3) {
          number =
              &numbers[first_on_faces + per_edge * per_edge * faces.find(pick_vertices<4>(vertices, around)) +
                       places.rank(i, vertices)];
        }
        if (numbering.node_count == std::numeric_limits<int>::max()) {
          throw InvalidArgument(fmt::format("trowel::fem::Space: the nodes of order {} pass 32 bits", order));
        }
        if (*number < 0) *number = numbering.node_count++;
        nodes.push_back(*number);
      }
    });
  }
  return numbering;
}
}  // namespace trowel::fem::detail
