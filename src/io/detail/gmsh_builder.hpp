#pragma once
#include <io/detail/gmsh_input.hpp>
#include <trowel/io/gmsh.hpp>

#include <map>
#include <utility>

namespace trowel::detail {
/// Collects the nodes and elements of a Gmsh file of either version, and makes the mesh. Its faults are
/// reported at the input's place.
class GmshBuilder {
 public:
  explicit GmshBuilder(GmshInput& input) : input_(input) {}

  /// The type that Gmsh gives the number `code`.
  CellType element_type(int code) const;

  void add_name(PhysicalGroup group) { names_.push_back(std::move(group)); }

  void add_node_tag(std::int64_t tag) { node_tags_.push_back({tag, input_.place()}); }
  /// Reads the position of the first node that has none yet.
  void read_position();
  /// Makes the nodes so far known to add_element_node.
  void index_nodes();

  /// Where an element or a node stands in the file.
  struct Origin {
    std::int64_t tag;
    std::size_t place;
  };

  /// Starts an element, whose nodes follow. A group of 0 is none; the sign of a group is ignored.
  void add_element(CellType type, Origin origin, std::vector<int> const& groups);
  void add_element_node(std::int64_t tag);

  /// Version 2 lists an element once for each of its groups. This makes one element of those.
  void merge_repeated_elements();

  GmshFile finish(std::string version) &&;

 private:
  struct Elements {
    ElementBlock block;
    std::vector<Origin> origins;
  };

  int find_node(std::int64_t tag) const;
  int highest_dimension() const;
  void drop_z(std::vector<int> const& used_nodes);

  GmshInput& input_;
  std::vector<PhysicalGroup> names_;
  std::vector<Origin> node_tags_;
  std::vector<double> coordinates_;
  std::vector<std::pair<std::int64_t, int>> nodes_by_tag_;
  std::map<CellType, Elements> elements_;
  Elements* current_ = nullptr;
};

// The sections of each version. Each starts after the section's name, and stops before its end marker.

void read_nodes_v2(GmshInput& input, GmshBuilder& builder, bool is_parametric);
void read_elements_v2(GmshInput& input, GmshBuilder& builder);

/// The physical groups of each entity, by its dimension and tag.
using EntityGroups = std::map<std::pair<int, int>, std::vector<int>>;

void read_entities_v4(GmshInput& input, EntityGroups& entities, bool is_partitioned);
void read_nodes_v4(GmshInput& input, GmshBuilder& builder);
void read_elements_v4(GmshInput& input, GmshBuilder& builder, EntityGroups const& entities);
}  // namespace trowel::detail
