#pragma once
#include <trowel/mesh/mesh.hpp>

#include <vector>

namespace trowel {
/// A side of a cell: `side` indexes `basis::ReferenceCell::facets`.
struct Facet {
  int cell, side;
};

/// The facets that belong to one cell alone, whether marked or not, by cell and then by side.
std::vector<Facet> boundary_facets(Mesh const& mesh);

// The calls below throw InvalidArgument if there is no such group.

/// The cells of the group `tag`, ascending.
std::vector<int> group_cells(Mesh const& mesh, int tag);

/// The facets of the group `tag` of dimension `mesh.dimension() - 1`, by cell and then by side. One between
/// two cells is given once, as a side of the first.
/// \throws InvalidArgument if one of the group's markers is a side of no cell.
std::vector<Facet> group_facets(Mesh const& mesh, int tag);

/// The nodes of the elements of a group of any dimension, ascending.
std::vector<int> group_nodes(Mesh const& mesh, int dimension, int tag);
}  // namespace trowel
