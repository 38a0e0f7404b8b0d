#include <mesh/detail/elements.hpp>
#include <mesh/detail/entity_table.hpp>
#include <trowel/mesh/topology.hpp>

#include <fmt/format.h>

#include <tuple>

namespace trowel {
namespace {
/// Calls `visit(facet, its vertices)` for each side that has N vertices, of each cell.
template <int N, class Visit>
void for_each_side(Mesh const& mesh, Visit const& visit) {
  int first = 0;
  for (ElementBlock const& block : mesh.cells()) {
    basis::ReferenceCell const& cell = basis::reference_cell(block.type);
    if (basis::reference_cell(cell.facet_type).vertex_count == N) {
      detail::for_each_element(block, [&](int e, int const* nodes) {
        for (int side = 0; side < static_cast<int>(cell.facets.size()); ++side) {
          visit(Facet{first + e, side}, detail::pick_vertices<N>(nodes, cell.facets[side]));
        }
      });
    }
    first += block.size();
  }
}

template <int N>
void add_boundary(Mesh const& mesh, std::vector<Facet>& facets) {
  detail::EntityTable<N> const sides(mesh.node_count(), [&](auto const& add) {
    for_each_side<N>(mesh, [&](Facet, auto const& vertices) { add(vertices); });
  });
  for_each_side<N>(mesh, [&](Facet facet, auto const& vertices) {
    if (sides.occurs_once(sides.find(vertices))) facets.push_back(facet);
  });
}

template <int N>
void add_marked(Mesh const& mesh, int tag, std::vector<std::int64_t> const& priorities,
                std::vector<Facet>& facets) {
  std::vector<std::array<int, N>> markers;
  for (ElementBlock const& block : mesh.markers()) {
    basis::ReferenceCell const& marker = basis::reference_cell(block.type);
    if (marker.vertex_count != N) continue;
    for (int e : detail::elements_in_group(block, tag)) {
      std::copy_n(&block.nodes[e * marker.nodes.size()], N, markers.emplace_back().begin());
    }
  }
  if (markers.empty()) return;
  detail::EntityTable<N> const table(mesh.node_count(), [&](auto const& add) {
    for (auto const& vertices : markers) add(vertices);
  });
  std::vector<Facet> found(table.size(), {-1, 0});
  for_each_side<N>(mesh, [&](Facet facet, auto const& vertices) {
    std::int64_t const marker = table.find(vertices);
    if (marker < 0) return;
    int const rival = found[marker].cell;
    if (rival < 0 || (!priorities.empty() && priorities[facet.cell] < priorities[rival]))
      found[marker] = facet;
  });
  facets.insert(facets.end(), found.begin(), found.end());
  for (auto const& vertices : markers) {
    if (found[table.find(vertices)].cell >= 0) continue;
    throw InvalidArgument(fmt::format(
        "trowel::group_facets: the marker of group {} that starts with the nodes {} and {} is a side "
        "of no cell",
        tag, vertices[0], vertices[1]));
  }
}

void sort_facets(std::vector<Facet>& facets) {
  std::sort(facets.begin(), facets.end(),
            [](Facet a, Facet b) { return std::tie(a.cell, a.side) < std::tie(b.cell, b.side); });
}
}  // namespace

std::vector<Facet> boundary_facets(Mesh const& mesh) {
  std::vector<Facet> facets;
  if (mesh.dimension() == 2) {
    add_boundary<2>(mesh, facets);
  } else {
    add_boundary<3>(mesh, facets);
    add_boundary<4>(mesh, facets);
    sort_facets(facets);
  }
  return facets;
}

std::vector<int> group_cells(Mesh const& mesh, int tag) {
  mesh.group(mesh.dimension(), tag);
  std::vector<int> cells;
  int first = 0;
  for (ElementBlock const& block : mesh.cells()) {
    for (int e : detail::elements_in_group(block, tag)) cells.push_back(first + e);
    first += block.size();
  }
  return cells;
}

std::vector<Facet> group_facets(Mesh const& mesh, int tag) { return detail::group_facets(mesh, tag, {}); }

std::vector<Facet> detail::group_facets(Mesh const& mesh, int tag,
                                        std::vector<std::int64_t> const& priorities) {
  mesh.group(mesh.dimension() - 1, tag);
  std::vector<Facet> facets;
  if (mesh.dimension() == 2) {
    add_marked<2>(mesh, tag, priorities, facets);
  } else {
    add_marked<3>(mesh, tag, priorities, facets);
    add_marked<4>(mesh, tag, priorities, facets);
  }
  sort_facets(facets);
  return facets;
}

std::vector<int> group_nodes(Mesh const& mesh, int dimension, int tag) {
  mesh.group(dimension, tag);
  std::vector<bool> used(mesh.node_count());
  for (ElementBlock const& block : dimension == mesh.dimension() ? mesh.cells() : mesh.markers()) {
    if (basis::reference_cell(block.type).dimension != dimension) continue;
    std::size_t const stride = block.nodes_per_element();
    for (int e : detail::elements_in_group(block, tag)) {
      for (std::size_t i = 0; i < stride; ++i) used[block.nodes[e * stride + i]] = true;
    }
  }
  std::vector<int> nodes;
  for (int node = 0; node < mesh.node_count(); ++node) {
    if (used[node]) nodes.push_back(node);
  }
  return nodes;
}
}  // namespace trowel
