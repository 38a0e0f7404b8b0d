// The facets and the nodes of a space that a Region names.
#include <fem/detail/space_state.hpp>
#include <mesh/detail/elements.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace trowel::fem {
namespace detail {
PhysicalGroup const& group_of(Mesh const& mesh, Region const& region) {
  int const dimension = region.dimension < 0 ? mesh.dimension() - 1 : region.dimension;
  return region.name.empty() ? mesh.group(dimension, region.tag) : mesh.group(dimension, region.name);
}

std::vector<Facet> facets_of(SpaceState const& space, Region const& region) {
  Mesh const& mesh = space.mesh;
  if (region.is_whole_boundary)
    return space.partition ? boundary_facets(*space.partition) : boundary_facets(mesh);
  PhysicalGroup const& group = group_of(mesh, region);
  if (group.dimension != mesh.dimension() - 1) {
    throw InvalidArgument(fmt::format("trowel::fem: the group {} has dimension {}, and is not of facets",
                                      group.tag, group.dimension));
  }
  return space.partition ? group_facets(*space.partition, group.tag) : group_facets(mesh, group.tag);
}
}  // namespace detail

namespace {
/// The cells and, as a set of bits, the vertices of each of their parts that is in `region`.
std::vector<std::pair<int, unsigned>> parts_in(detail::SpaceState const& space, Region const& region) {
  Mesh const& mesh = space.mesh;
  std::vector<std::pair<int, unsigned>> parts;
  auto const add = [&](int cell, std::vector<int> const& vertices) {
    parts.emplace_back(cell, 0);
    for (int v : vertices) parts.back().second |= 1U << v;
  };
  int const dimension = region.dimension < 0 ? mesh.dimension() - 1 : region.dimension;
  if (dimension == mesh.dimension()) {
    for (int cell : group_cells(mesh, detail::group_of(mesh, region).tag)) parts.emplace_back(cell, ~0U);
    return parts;
  }
  bool const is_facets = dimension == mesh.dimension() - 1;
  std::vector<Facet> const facets = is_facets ? detail::facets_of(space, region) : std::vector<Facet>();
  // A point is an edge from a vertex to itself.
  std::set<std::pair<int, int>> edges;
  for (int tag = is_facets ? 0 : detail::group_of(mesh, region).tag, b = 0;
       !is_facets && b < static_cast<int>(mesh.markers().size()); ++b) {
    ElementBlock const& block = mesh.markers()[b];
    if (basis::reference_cell(block.type).dimension != dimension) continue;
    for (std::size_t e : trowel::detail::elements_in_group(block, tag)) {
      int const* const ends = &block.nodes[e * block.nodes_per_element()];
      edges.insert(std::minmax(ends[0], ends[dimension]));
    }
  }
  auto facet = facets.begin();
  int first = 0;
  for (ElementBlock const& block : mesh.cells()) {
    auto const geometry = detail::Element::of_geometry(block.type);
    basis::ReferenceCell const& cell = geometry.corners();
    for (; facet != facets.end() && facet->cell < first + block.size(); ++facet)
      add(facet->cell, cell.facets[facet->side]);
    if (!edges.empty()) {
      trowel::detail::for_each_element(block, [&](int e, int const* nodes) {
        for (auto const& ends : dimension == 0 ? cell.node_vertices : cell.edges) {
          if (edges.count(std::minmax(nodes[ends.front()], nodes[ends.back()])) > 0) add(first + e, ends);
        }
      });
    }
    first += block.size();
  }
  return parts;
}
}  // namespace

std::vector<int> SpaceBase::nodes_on(Queue const& queue, Region const& region) const {
  auto const parts = parts_in(*state_, region);
  std::vector<int> found;
  auto part = parts.begin();
  for (detail::SpaceBlock const& block : state_->blocks) {
    auto const supports = block.element.supports();
    std::vector<int> const nodes = to_host(queue, block.nodes);
    for (; part != parts.end() && part->first < block.first_cell + block.count; ++part) {
      for (std::size_t i = 0; i < supports.size(); ++i) {
        if (std::all_of(supports[i].begin(), supports[i].end(),
                        [&](int v) { return part->second >> v & 1; })) {
          found.push_back(nodes[(part->first - block.first_cell) * supports.size() + i]);
        }
      }
    }
  }
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), std::lower_bound(found.begin(), found.end(), node_count())),
              found.end());
  return found;
}
}  // namespace trowel::fem
