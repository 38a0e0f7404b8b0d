#include <mesh/detail/selector.hpp>

#include <utility>

namespace trowel::detail::mesh {
namespace {
bool by_element(GroupMember a, GroupMember b) { return a.element < b.element; }
}  // namespace

Elements::Elements(std::vector<ElementBlock> const& blocks) : blocks_(blocks), rows_(blocks) {
  for (int b = 0; b < static_cast<int>(blocks.size()); ++b) {
    for (auto const [element, tag] : blocks[b].more_groups)
      more_groups_.push_back({rows_.first_of(b) + element, tag});
  }
  std::stable_sort(more_groups_.begin(), more_groups_.end(), by_element);
}

void Elements::get_tags(int element, std::vector<int>& tags) const {
  int const block = rows_.block_of(element);
  tags.assign(1, blocks_[block].groups[element - rows_.first_of(block)]);
  auto const more =
      std::equal_range(more_groups_.begin(), more_groups_.end(), GroupMember{element, 0}, by_element);
  for (auto member = more.first; member != more.second; ++member) tags.push_back(member->tag);
}

void append(ElementBlock& block, Row nodes, std::vector<int> const& new_nodes, std::vector<int> const& tags) {
  for (int node : nodes) block.nodes.push_back(new_nodes[node]);
  for (std::size_t i = 1; i < tags.size(); ++i) {
    block.more_groups.push_back({static_cast<int>(block.groups.size()), tags[i]});
  }
  block.groups.push_back(tags[0]);
}

Mesh empty_mesh(int dimension, int order, std::vector<PhysicalGroup> groups) {
  return {Unchecked{}, dimension, {}, {{order == 1 ? CellType::line2 : CellType::line3}}, std::move(groups)};
}

Selector::Selector(Mesh mesh)
    : mesh_(std::move(mesh)),
      cells_(mesh_.cells()),
      markers_(mesh_.markers()),
      first_marker_(mesh_.node_count(), -1),
      next_marker_(markers_.rows().size()),
      new_nodes_(mesh_.node_count(), -1) {
  for (int marker = 0; marker < markers_.rows().size(); ++marker) {
    next_marker_[marker] = std::exchange(first_marker_[*markers_.rows()[marker].begin()], marker);
  }
}

std::vector<int> Selector::markers_on(std::vector<int> const& cells) const {
  std::vector<int> found;
  for (int cell : cells) {
    Row const nodes = cells_.rows()[cell];
    auto const is_in_cell = [&](int node) {
      return std::find(nodes.begin(), nodes.end(), node) != nodes.end();
    };
    for (int node : nodes) {
      for (int marker = first_marker_[node]; marker >= 0; marker = next_marker_[marker]) {
        Row const marked = markers_.rows()[marker];
        if (std::all_of(marked.begin(), marked.end(), is_in_cell)) found.push_back(marker);
      }
    }
  }
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

void Selector::copy(Elements const& from, std::vector<int> const& elements,
                    std::vector<ElementBlock>& to) const {
  std::vector<int> tags;
  for (auto element = elements.begin(); element != elements.end();) {
    Rows const& rows = from.rows();
    auto const last = std::lower_bound(element, elements.end(), rows.first_of(rows.block_of(*element) + 1));
    ElementBlock& block = to.emplace_back(ElementBlock{from.type(*element)});
    block.nodes.reserve((last - element) * block.nodes_per_element());
    block.groups.reserve(last - element);
    for (; element != last; ++element) {
      from.get_tags(*element, tags);
      append(block, rows[*element], new_nodes_, tags);
    }
  }
}

Submesh Selector::operator()(std::vector<int> cells) {
  if (cells.empty()) return {empty_mesh(mesh_.dimension(), mesh_.order(), mesh_.groups()), {}, {}};
  std::vector<int> nodes;
  for (int cell : cells) {
    for (int node : cells_.rows()[cell]) {
      if (new_nodes_[node] >= 0) continue;
      new_nodes_[node] = static_cast<int>(nodes.size());
      nodes.push_back(node);
    }
  }
  std::vector<ElementBlock> blocks;
  copy(cells_, cells, blocks);
  copy(markers_, markers_on(cells), blocks);

  std::size_t const dimension = mesh_.dimension();
  std::vector<double> coordinates(nodes.size() * dimension);
  for (int node : nodes) {
    std::copy_n(&mesh_.coordinates()[node * dimension], dimension,
                &coordinates[new_nodes_[node] * dimension]);
    new_nodes_[node] = -1;
  }
  return {{Unchecked{}, mesh_.dimension(), std::move(coordinates), std::move(blocks), mesh_.groups()},
          std::move(cells),
          std::move(nodes)};
}
}  // namespace trowel::detail::mesh
