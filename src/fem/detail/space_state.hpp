#pragma once
#include <fem/detail/element.hpp>
#include <trowel/fem/space.hpp>
#include <trowel/mesh/topology.hpp>

namespace trowel::fem::detail {
struct SpaceBlock {
  Element element, geometry;
  int first_cell, count;
  Span<int const> nodes, geometry_nodes, groups;
};

struct SpaceState {
  Mesh mesh;
  int order, node_count;
  Unknowns unknowns;
  std::vector<SpaceBlock> blocks;
  Span<double> coordinates;
};

/// The nodes of `block` in the order of its geometry's Element.
std::vector<int> geometry_nodes(ElementBlock const& block);

/// Numbers the nodes of a space of `order` in the order of their first use.
Numbering number_nodes(Mesh const& mesh, int order);

/// The group that `region` names; not for the whole boundary.
PhysicalGroup const& group_of(Mesh const& mesh, Region const& region);

/// \throws InvalidArgument unless `region` is of facets.
std::vector<Facet> facets_of(Mesh const& mesh, Region const& region);
}  // namespace trowel::fem::detail
