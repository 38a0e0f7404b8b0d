#pragma once
#include <trowel/mesh/mesh.hpp>

#include <cstddef>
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

/// Throws unless a mesh of these counts has 32-bit numbers, and room to be made in this machine's memory.
void check_mesh_fits(std::string const& what, int dimension, double cells, double nodes, double cell_nodes);
}  // namespace trowel::detail
