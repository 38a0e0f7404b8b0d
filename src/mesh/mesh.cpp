#include <mesh/detail/elements.hpp>
#include <mesh/detail/jacobian.hpp>
#include <trowel/mesh/mesh.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

namespace trowel {
namespace {
constexpr std::size_t max_entities = std::numeric_limits<int>::max();

[[noreturn]] void refuse_mesh(std::string const& cause) { throw InvalidArgument("trowel::Mesh: " + cause); }

void check_coordinates(std::size_t dimension, std::vector<double> const& coordinates) {
  if (coordinates.size() % dimension != 0 || coordinates.size() / dimension > max_entities) {
    refuse_mesh(fmt::format("got {} coordinates, need {} for each of at most {} nodes", coordinates.size(),
                            dimension, max_entities));
  }
  for (std::size_t k = 0; k < coordinates.size(); ++k) {
    if (!std::isfinite(coordinates[k])) {
      refuse_mesh(fmt::format("node {} has the coordinate {}", k / dimension, coordinates[k]));
    }
  }
}

void check_block(ElementBlock const& block, std::size_t index, int dimension, int node_count) {
  basis::ReferenceCell const& cell = basis::reference_cell(block.type);
  auto const refuse = [&](std::string const& cause) {
    refuse_mesh(fmt::format("block {} ({}) {}", index, cell.name, cause));
  };
  std::size_t const stride = cell.nodes.size(), size = block.nodes.size() / stride;
  if (cell.dimension > dimension) refuse(fmt::format("does not fit a mesh of dimension {}", dimension));
  if (block.nodes.size() % stride != 0 || size > max_entities) {
    refuse(fmt::format("has {} node numbers, need {} for each of at most {} elements", block.nodes.size(),
                       stride, max_entities));
  }
  if (!block.groups.empty() && block.groups.size() != size) {
    refuse(fmt::format("has {} groups for {} elements", block.groups.size(), size));
  }
  for (std::size_t k = 0; k < block.nodes.size(); ++k) {
    if (block.nodes[k] < 0 || block.nodes[k] >= node_count) {
      refuse(
          fmt::format("has node {} in element {}, outside [0, {})", block.nodes[k], k / stride, node_count));
    }
  }
  for (auto const [element, tag] : block.more_groups) {
    if (element < 0 || element >= block.size()) {
      refuse(fmt::format("has element {} in more_groups, outside [0, {})", element, size));
    }
  }
}

/// Whether elements of the two types have the same nodes on an edge or a face that they share.
bool conform(CellType a, CellType b, int dimension) {
  if (a == CellType::point || b == CellType::point) return true;
  auto const lacks_centres = [](CellType type) { return type == CellType::quad8 || type == CellType::hex20; };
  auto const has_centres = [](CellType type) { return type == CellType::quad9 || type == CellType::hex27; };
  return basis::reference_cell(a).order == basis::reference_cell(b).order &&
         !(dimension == 3 && lacks_centres(a) && has_centres(b));
}

std::vector<PhysicalGroup> all_groups(std::vector<ElementBlock> const& blocks,
                                      std::vector<PhysicalGroup> named) {
  std::map<std::pair<int, int>, std::string> names;
  for (PhysicalGroup& group : named) names[{group.dimension, group.tag}] = std::move(group.name);
  for (ElementBlock const& block : blocks) {
    int const dimension = basis::reference_cell(block.type).dimension;
    int last = 0;
    auto const add = [&](int tag) {
      if (tag != 0 && tag != last) names.try_emplace({dimension, last = tag});
    };
    for (int tag : block.groups) add(tag);
    for (GroupMember const& member : block.more_groups) add(member.tag);
  }
  std::vector<PhysicalGroup> groups;
  groups.reserve(names.size());
  for (auto const& [key, name] : names) groups.push_back({key.first, key.second, name});
  return groups;
}

template <class Matches>
PhysicalGroup const& find_group(Mesh const& mesh, int dimension, std::string const& wanted, Matches matches) {
  std::string known;
  for (PhysicalGroup const& group : mesh.groups()) {
    if (group.dimension != dimension) continue;
    if (matches(group)) return group;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", group.tag);
    if (!group.name.empty()) known += fmt::format(" \"{}\"", group.name);
  }
  refuse_mesh(fmt::format("there is no physical group {} of dimension {}; the mesh has {}", wanted, dimension,
                          known.empty() ? "none" : known));
}
}  // namespace

void detail::check_types(std::vector<ElementBlock> const& blocks, int dimension) {
  std::map<CellType, std::size_t> counts;
  for (ElementBlock const& block : blocks) {
    if (!block.nodes.empty()) counts[block.type] += block.size();
  }
  std::size_t cells = 0;
  for (auto const& [type, count] : counts) {
    if (basis::reference_cell(type).dimension == dimension) cells += count;
    for (auto const& other : counts) {
      if (conform(type, other.first, dimension)) continue;
      refuse_mesh(fmt::format("{} and {} elements cannot be in one mesh: their nodes would not match",
                              basis::reference_cell(type).name, basis::reference_cell(other.first).name));
    }
  }
  if (cells == 0 || cells > max_entities) {
    refuse_mesh(fmt::format("got {} cells of dimension {}, need 1 to {}", cells, dimension, max_entities));
  }
}

Mesh::Mesh(int dimension, std::vector<double> coordinates, std::vector<ElementBlock> blocks,
           std::vector<PhysicalGroup> groups) {
  if (dimension != 2 && dimension != 3) refuse_mesh(fmt::format("got dimension {}, need 2 or 3", dimension));
  check_coordinates(dimension, coordinates);
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    check_block(blocks[b], b, dimension, static_cast<int>(coordinates.size() / dimension));
  }
  detail::check_types(blocks, dimension);
  assign(dimension, std::move(coordinates), std::move(blocks), std::move(groups));
  detail::check_cells(*this);
}

Mesh::Mesh(detail::Unchecked, int dimension, std::vector<double> coordinates,
           std::vector<ElementBlock> blocks, std::vector<PhysicalGroup> groups) {
  assign(dimension, std::move(coordinates), std::move(blocks), std::move(groups));
}

void Mesh::assign(int dimension, std::vector<double> coordinates, std::vector<ElementBlock> blocks,
                  std::vector<PhysicalGroup> groups) {
  int const order = basis::reference_cell(blocks.front().type).order;
  Elements elements{dimension, order, 0, {}, {}, all_groups(blocks, std::move(groups))};
  for (ElementBlock& block : blocks) {
    if (block.nodes.empty()) continue;
    block.groups.resize(block.size());
    bool const has_cells = basis::reference_cell(block.type).dimension == dimension;
    if (has_cells) {
      elements.order = basis::reference_cell(block.type).order;
      elements.cell_count += block.size();
    }
    (has_cells ? elements.cells : elements.markers).push_back(std::move(block));
  }
  elements_ = std::make_shared<Elements const>(std::move(elements));
  coordinates_ = std::make_shared<std::vector<double> const>(std::move(coordinates));
}

Mesh Mesh::with_coordinates(std::vector<double> coordinates) const {
  if (coordinates.size() != coordinates_->size()) {
    refuse_mesh(fmt::format("got {} new coordinates, need {}", coordinates.size(), coordinates_->size()));
  }
  check_coordinates(dimension(), coordinates);
  Mesh moved = with_coordinates(detail::Unchecked{}, std::move(coordinates));
  detail::check_cells(moved);
  return moved;
}

Mesh Mesh::with_coordinates(detail::Unchecked, std::vector<double> coordinates) const {
  Mesh moved = *this;
  moved.coordinates_ = std::make_shared<std::vector<double> const>(std::move(coordinates));
  return moved;
}

PhysicalGroup const& Mesh::group(int dimension, int tag) const {
  return find_group(*this, dimension, std::to_string(tag),
                    [&](auto const& known) { return known.tag == tag; });
}

PhysicalGroup const& Mesh::group(int dimension, std::string_view name) const {
  return find_group(*this, dimension, fmt::format("\"{}\"", name),
                    [&](auto const& known) { return !name.empty() && known.name == name; });
}
}  // namespace trowel
