#pragma once
#include <trowel/mesh/topology.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace trowel::detail {
/// Calls `visit(element, its nodes)` for each element of `block`.
template <class Visit>
void for_each_element(ElementBlock const& block, Visit const& visit) {
  std::size_t const stride = block.nodes_per_element();
  for (int e = 0, size = block.size(); e < size; ++e) visit(e, block.nodes.data() + e * stride);
}

/// The elements of `block` that are in the group `tag`, ascending.
std::vector<int> elements_in_group(ElementBlock const& block, int tag);

/// Gives node i the number `new_numbers[i]`, or drops it if that is negative. `count` nodes remain.
void renumber_nodes(std::vector<int> const& new_numbers, int count, int dimension,
                    std::vector<double>& coordinates, std::vector<ElementBlock>& blocks);

/// Drops the nodes that no cell uses, and the markers on them. Returns the old numbers of those that remain,
/// which keep their order.
std::vector<int> drop_unused_nodes(std::size_t node_count, int dimension, std::vector<double>& coordinates,
                                   std::vector<ElementBlock>& blocks);

/// Throws unless the blocks have cells, and their types can be in one mesh.
void check_types(std::vector<ElementBlock> const& blocks, int dimension);

/// The counts of a mesh that is yet to be made.
struct MeshSize {
  int dimension;
  double cells, nodes, cell_nodes;

  MeshSize times(double factor) const {
    return {dimension, factor * cells, factor * nodes, factor * cell_nodes};
  }
};

/// An estimate. \throws InvalidArgument if `levels` is negative.
MeshSize refined_size(Mesh const& mesh, int levels);

/// Throws unless such a mesh has 32-bit numbers, and this machine's memory has room to make `copies` of it.
void check_mesh_fits(std::string const& what, MeshSize const& size, int copies = 1);

/// As `group_facets`, but a facet between two cells is a side of the one with the lower of `priorities`.
std::vector<Facet> group_facets(Mesh const& mesh, int tag, std::vector<std::int64_t> const& priorities);
}  // namespace trowel::detail
