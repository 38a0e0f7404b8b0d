#pragma once
#include <mesh/detail/rows.hpp>
#include <trowel/mesh/distributed_mesh.hpp>

#include <vector>

namespace trowel::detail::mesh {
/// The cells or the markers of a mesh, numbered through their blocks.
class Elements {
 public:
  explicit Elements(std::vector<ElementBlock> const& blocks);

  Rows const& rows() const { return rows_; }
  CellType type(int element) const { return blocks_[rows_.block_of(element)].type; }

  /// Sets `tags` to the element's group, which may be 0, and then its further ones.
  void get_tags(int element, std::vector<int>& tags) const;

 private:
  std::vector<ElementBlock> const& blocks_;
  Rows rows_;
  std::vector<GroupMember> more_groups_;  ///< by element
};

/// Adds an element to `block`, in which its node n is `new_nodes[n]`.
void append(ElementBlock& block, Row nodes, std::vector<int> const& new_nodes, std::vector<int> const& tags);

/// A mesh of no cells.
Mesh empty_mesh(int dimension, int order, std::vector<PhysicalGroup> groups);

/// Cuts parts out of a mesh, each in time proportional to its own size.
class Selector {
 public:
  explicit Selector(Mesh mesh);

  /// The `cells`, which ascend, with the markers that lie on them and all groups. Nodes are numbered in the
  /// order in which the cells use them.
  Submesh operator()(std::vector<int> cells);

 private:
  std::vector<int> markers_on(std::vector<int> const& cells) const;
  void copy(Elements const& from, std::vector<int> const& elements, std::vector<ElementBlock>& to) const;

  Mesh mesh_;
  Elements cells_, markers_;
  /// The markers whose first node is n, as a linked list from `first_marker_[n]`; -1 ends it.
  std::vector<int> first_marker_, next_marker_;
  /// -1 between calls.
  std::vector<int> new_nodes_;
};

/// `values[i]` for each i of `places`.
template <class T>
std::vector<T> pick(std::vector<T> const& values, std::vector<int> const& places) {
  std::vector<T> picked(places.size());
  std::transform(places.begin(), places.end(), picked.begin(), [&](int i) { return values[i]; });
  return picked;
}
}  // namespace trowel::detail::mesh
