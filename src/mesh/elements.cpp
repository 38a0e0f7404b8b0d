#include <mesh/detail/elements.hpp>
#include <trowel/core/machine.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace trowel::detail {
namespace {
void drop_elements_off_the_cells(ElementBlock& block, std::vector<int> const& new_numbers) {
  int const stride = block.nodes_per_element();
  ElementBlock kept{block.type};
  std::vector<int> new_element(block.size(), -1);
  for_each_element(block, [&](int e, int const* nodes) {
    if (std::any_of(nodes, nodes + stride, [&](int node) { return new_numbers[node] < 0; })) return;
    new_element[e] = static_cast<int>(kept.groups.size());
    kept.nodes.insert(kept.nodes.end(), nodes, nodes + stride);
    kept.groups.push_back(block.groups[e]);
  });
  for (auto const [element, tag] : block.more_groups) {
    if (new_element[element] >= 0) kept.more_groups.push_back({new_element[element], tag});
  }
  block = std::move(kept);
}
}  // namespace

std::vector<int> elements_in_group(ElementBlock const& block, int tag) {
  std::vector<bool> also(block.groups.size());
  for (GroupMember const& member : block.more_groups) {
    if (member.tag == tag) also[member.element] = true;
  }
  std::vector<int> elements;
  for (std::size_t e = 0; e < block.groups.size(); ++e) {
    if (block.groups[e] == tag || also[e]) elements.push_back(static_cast<int>(e));
  }
  return elements;
}

void renumber_nodes(std::vector<int> const& new_numbers, int count, int dimension,
                    std::vector<double>& coordinates, std::vector<ElementBlock>& blocks) {
  std::size_t const stride = coordinates.size() / new_numbers.size();
  std::vector<double> moved(count * stride);
  for (std::size_t node = 0; node < new_numbers.size(); ++node) {
    if (new_numbers[node] >= 0)
      std::copy_n(&coordinates[node * stride], stride, &moved[new_numbers[node] * stride]);
  }
  coordinates = std::move(moved);
  for (ElementBlock& block : blocks) {
    if (basis::reference_cell(block.type).dimension < dimension)
      drop_elements_off_the_cells(block, new_numbers);
    for (int& node : block.nodes) node = new_numbers[node];
  }
}

std::vector<int> drop_unused_nodes(std::size_t node_count, int dimension, std::vector<double>& coordinates,
                                   std::vector<ElementBlock>& blocks) {
  std::vector<int> new_numbers(node_count, -1), old_numbers;
  for (ElementBlock const& block : blocks) {
    if (basis::reference_cell(block.type).dimension < dimension) continue;
    for (int node : block.nodes) new_numbers[node] = 0;
  }
  for (std::size_t node = 0; node < new_numbers.size(); ++node) {
    if (new_numbers[node] < 0) continue;
    new_numbers[node] = static_cast<int>(old_numbers.size());
    old_numbers.push_back(static_cast<int>(node));
  }
  if (old_numbers.size() < new_numbers.size()) {
    renumber_nodes(new_numbers, static_cast<int>(old_numbers.size()), dimension, coordinates, blocks);
  }
  return old_numbers;
}

void check_mesh_fits(std::string const& what, MeshSize const& size, int copies) {
  auto const [dimension, cells, nodes, cell_nodes] = size;
  constexpr int most = std::numeric_limits<int>::max();
  if (cells > most || nodes > most) {
    throw InvalidArgument(fmt::format("{} would have {:.3g} {}, and a mesh holds at most {}", what,
                                      std::max(cells, nodes), cells >= nodes ? "cells" : "nodes", most));
  }
  // Making a mesh takes about as much again, for tables of edges and faces and for renumbering.
  double const bytes =
      2.0 * copies * ((cell_nodes + cells) * sizeof(int) + nodes * dimension * sizeof(double));
  if (bytes > host_memory_limit()) {
    throw OutOfMemory(fmt::format("{}, of {:.0f} cells,", what, cells), static_cast<std::size_t>(bytes));
  }
}
}  // namespace trowel::detail
