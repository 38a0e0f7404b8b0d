#include <io/detail/gmsh_builder.hpp>
#include <mesh/detail/elements.hpp>

#include <numeric>

namespace trowel::detail {
namespace {
char const* unsupported_kind(int code) {
  if (code == 6 || code == 13 || code == 18) return " (a prism)";
  if (code == 7 || code == 14 || code == 19) return " (a pyramid)";
  if ((code >= 20 && code <= 31) || (code >= 36 && code <= 66) || (code >= 92 && code <= 98)) {
    return " (of order 3 or more)";
  }
  return "";
}

/// For each element, the first one that has the same nodes.
std::vector<int> first_occurrences(ElementBlock const& block) {
  std::size_t const stride = block.nodes_per_element();
  std::vector<int> sorted_nodes = block.nodes, order(block.size()), first(block.size());
  auto const begin = [&](int e) { return sorted_nodes.data() + e * stride; };
  for (int e = 0; e < block.size(); ++e) std::sort(begin(e), begin(e + 1));
  auto const less = [&](int a, int b) {
    return std::lexicographical_compare(begin(a), begin(a + 1), begin(b), begin(b + 1));
  };
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), less);
  for (std::size_t k = 0; k < order.size(); ++k) {
    first[order[k]] = k > 0 && !less(order[k - 1], order[k]) ? first[order[k - 1]] : order[k];
  }
  return first;
}
}  // namespace

CellType GmshBuilder::element_type(int code) const {
  constexpr std::pair<int, CellType> types[] = {
      {1, CellType::line2},  {2, CellType::tri3},   {3, CellType::quad4},  {4, CellType::tet4},
      {5, CellType::hex8},   {8, CellType::line3},  {9, CellType::tri6},   {10, CellType::quad9},
      {11, CellType::tet10}, {12, CellType::hex27}, {15, CellType::point}, {16, CellType::quad8},
      {17, CellType::hex20}};
  for (auto const& [known, type] : types) {
    if (known == code) return type;
  }
  input_.fail(fmt::format(
      "element type {}{} is not supported; Trowel reads points, lines, triangles, quadrilaterals, "
      "tetrahedra and hexahedra of order 1 and 2",
      code, unsupported_kind(code)));
}

void GmshBuilder::read_position() {
  for (int d = 0; d < 3; ++d) coordinates_.push_back(input_.next_coordinate());
}

void GmshBuilder::index_nodes() {
  if (node_tags_.size() > std::numeric_limits<int>::max()) input_.fail("the number of nodes passes 32 bits");
  for (std::size_t node = nodes_by_tag_.size(); node < node_tags_.size(); ++node) {
    nodes_by_tag_.emplace_back(node_tags_[node].tag, static_cast<int>(node));
  }
  std::sort(nodes_by_tag_.begin(), nodes_by_tag_.end());
  auto const repeat = std::adjacent_find(nodes_by_tag_.begin(), nodes_by_tag_.end(),
                                         [](auto const& a, auto const& b) { return a.first == b.first; });
  if (repeat != nodes_by_tag_.end()) {
    input_.fail_at(node_tags_[repeat[1].second].place, fmt::format("node {} is listed twice", repeat->first));
  }
}

int GmshBuilder::find_node(std::int64_t tag) const {
  if (nodes_by_tag_.empty()) return -1;
  // Most files number their nodes without gaps.
  auto const guess =
      static_cast<std::uint64_t>(tag) - static_cast<std::uint64_t>(nodes_by_tag_.front().first);
  if (guess < nodes_by_tag_.size() && nodes_by_tag_[guess].first == tag) return nodes_by_tag_[guess].second;
  auto const found = std::lower_bound(nodes_by_tag_.begin(), nodes_by_tag_.end(), std::pair(tag, 0));
  return found != nodes_by_tag_.end() && found->first == tag ? found->second : -1;
}

void GmshBuilder::add_element(CellType type, Origin origin, std::vector<int> const& groups) {
  current_ = &elements_[type];
  ElementBlock& block = current_->block;
  block.type = type;
  auto const element = static_cast<int>(block.groups.size());
  current_->origins.push_back(origin);
  int& first_group = block.groups.emplace_back();
  for (int signed_tag : groups) {
    auto const tag = static_cast<int>(std::abs(std::int64_t{signed_tag}));
    if (first_group == 0) first_group = tag;
    if (tag != first_group && tag != 0) block.more_groups.push_back({element, tag});
  }
}

void GmshBuilder::add_element_node(std::int64_t tag) {
  int const node = find_node(tag);
  if (node < 0) {
    input_.fail(fmt::format("element {} has the node {}, which no $Nodes section before it lists",
                            current_->origins.back().tag, tag));
  }
  current_->block.nodes.push_back(node);
}

void GmshBuilder::merge_repeated_elements() {
  for (auto& entry : elements_) {
    Elements const& listed = entry.second;
    auto const& groups = listed.block.groups;
    std::vector<int> const first = first_occurrences(listed.block);
    std::vector<int> new_numbers(first.size());
    Elements merged{{entry.first}, {}};
    int const stride = listed.block.nodes_per_element();
    for_each_element(listed.block, [&](int e, int const* nodes) {
      if (first[e] == e) {
        new_numbers[e] = static_cast<int>(merged.origins.size());
        merged.origins.push_back(listed.origins[e]);
        merged.block.nodes.insert(merged.block.nodes.end(), nodes, nodes + stride);
        merged.block.groups.push_back(0);
      }
      int const element = new_numbers[first[e]];
      int& first_group = merged.block.groups[element];
      if (first_group == 0) first_group = groups[e];
      if (groups[e] != first_group && groups[e] != 0)
        merged.block.more_groups.push_back({element, groups[e]});
    });
    entry.second = std::move(merged);
  }
}

int GmshBuilder::highest_dimension() const {
  int const dimension = elements_.empty() ? 0 : basis::reference_cell(elements_.rbegin()->first).dimension;
  if (dimension < 2) {
    input_.fail_file(
        "it has no triangles, quadrilaterals, tetrahedra or hexahedra; where there are physical groups, Gmsh "
        "saves only their elements, so give the surface or the volume one too");
  }
  return dimension;
}

void GmshBuilder::drop_z(std::vector<int> const& used_nodes) {
  double const z = coordinates_[2];
  double size = 0;
  for (std::size_t k = 0; k < coordinates_.size(); ++k) {
    size = std::max(size, std::abs(coordinates_[k] - coordinates_[k % 3]));
  }
  for (std::size_t node = 0; node < used_nodes.size(); ++node) {
    double const own_z = coordinates_[3 * node + 2];
    if (std::abs(own_z - z) > 1e-9 * size + 1e-15 * std::abs(z)) {
      Origin const& origin = node_tags_[used_nodes[node]];
      input_.fail_at(
          origin.place,
          fmt::format("node {} has z = {} and node {} has z = {}, but a mesh without 3D cells must lie "
                      "in a plane z = constant; if it is the surface of a solid, mesh and save the "
                      "volume too",
                      origin.tag, own_z, node_tags_[used_nodes[0]].tag, z));
    }
    for (std::size_t d = 0; d < 2; ++d) coordinates_[2 * node + d] = coordinates_[3 * node + d];
  }
  coordinates_.resize(2 * used_nodes.size());
}

GmshFile GmshBuilder::finish(std::string version) && {
  int const dimension = highest_dimension();
  std::vector<ElementBlock> blocks;
  std::vector<Origin> cells;
  for (auto& [type, elements] : elements_) {
    blocks.push_back(std::move(elements.block));
    if (basis::reference_cell(type).dimension < dimension) continue;
    cells.insert(cells.end(), elements.origins.begin(), elements.origins.end());
  }
  std::vector<int> const used_nodes = drop_unused_nodes(node_tags_.size(), dimension, coordinates_, blocks);
  if (dimension == 2) drop_z(used_nodes);

  std::vector<std::int64_t> node_tags(used_nodes.size()), cell_tags(cells.size());
  for (std::size_t node = 0; node < used_nodes.size(); ++node)
    node_tags[node] = node_tags_[used_nodes[node]].tag;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) cell_tags[cell] = cells[cell].tag;
  try {
    return {Mesh(dimension, std::move(coordinates_), std::move(blocks), std::move(names_)),
            std::move(version),
            input_.is_binary(),
            static_cast<std::int64_t>(node_tags_.size()),
            std::move(node_tags),
            std::move(cell_tags)};
  } catch (InvalidCell const& error) {
    Origin const& origin = cells[error.cell()];
    input_.fail_at(origin.place, fmt::format("element {} is tangled or degenerate: the determinant of its "
                                             "Jacobian is 0 or changes sign",
                                             origin.tag));
  } catch (InvalidArgument const& error) {
    input_.fail_file(error.what());
  }
}
}  // namespace trowel::detail
