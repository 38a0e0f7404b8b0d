#include "whole_mesh.hpp"

#include <trowel/distributed/detail/collectives.hpp>
#include <trowel/mesh/ownership.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

namespace trowel::test {
namespace {
using Numbers = std::vector<std::int64_t>;
using Sides = std::set<std::pair<std::int64_t, int>>;

struct ListedCell {
  CellType type;
  int group;
  std::vector<int> nodes;
};

std::vector<ListedCell> list_cells(Mesh const& mesh) {
  std::vector<ListedCell> cells;
  for (ElementBlock const& block : mesh.cells()) {
    auto node = block.nodes.begin();
    for (int group : block.groups) {
      cells.push_back({block.type, group, {node, node + block.nodes_per_element()}});
      node += block.nodes_per_element();
    }
  }
  return cells;
}

/// Holds a mesh against the whole one, which every rank has.
class Comparison {
 public:
  Comparison(Mesh const& whole, DistributedMesh const& mesh)
      : whole_(whole), mesh_(mesh), cells_(list_cells(whole)), owners_(whole.cell_count()), claims_(owners_) {
    for (int cell = 0; cell < mesh.local().cell_count(); ++cell) {
      held_.insert(mesh.global_cells()[cell]);
      if (!mesh.owns(cell)) continue;
      owners_.at(mesh.global_cells()[cell]) = rank();
      ++claims_.at(mesh.global_cells()[cell]);
    }
    owners_ = detail::distributed::sum(mesh.communicator(), owners_);
    claims_ = detail::distributed::sum(mesh.communicator(), claims_);
    for (int cell = 0; cell < whole.cell_count(); ++cell) {
      if (owners_[cell] == rank()) near_nodes_.insert(cells_[cell].nodes.begin(), cells_[cell].nodes.end());
    }
  }

  void cells(bool may_have_more_ghosts) const {
    EXPECT_EQ(claims_, Numbers(whole_.cell_count(), 1));
    EXPECT_EQ(mesh_.global_cell_count(), whole_.cell_count());
    EXPECT_EQ(mesh_.owned_cell_count(), std::count(owners_.begin(), owners_.end(), rank()));
    EXPECT_EQ(held_.size(), mesh_.global_cells().size());
    for (int cell = 0; cell < whole_.cell_count(); ++cell) {
      auto const& nodes = cells_[cell].nodes;
      bool const is_near =
          std::any_of(nodes.begin(), nodes.end(), [&](int n) { return near_nodes_.count(n); });
      if (is_near || !may_have_more_ghosts) {
        ASSERT_EQ(held_.count(cell) > 0, is_near) << "cell " << cell;
      }
    }
    std::vector<ListedCell> local = list_cells(mesh_.local());
    for (std::size_t cell = 0; cell < local.size(); ++cell) {
      std::int64_t const number = mesh_.global_cells()[cell];
      for (int& node : local[cell].nodes) node = static_cast<int>(mesh_.global_nodes()[node]);
      ASSERT_EQ(mesh_.cell_owners()[cell], owners_[number]);
      ASSERT_EQ(local[cell].type, cells_[number].type);
      ASSERT_EQ(local[cell].group, cells_[number].group);
      ASSERT_EQ(local[cell].nodes, cells_[number].nodes) << "cell " << number;
    }
  }

  void coordinates() const {
    std::size_t const dimension = whole_.dimension();
    EXPECT_EQ(mesh_.local().order(), whole_.order());
    ASSERT_EQ(mesh_.local().coordinates().size(), mesh_.global_nodes().size() * dimension);
    for (std::size_t k = 0; k < mesh_.local().coordinates().size(); ++k) {
      ASSERT_EQ(mesh_.local().coordinates()[k],
                whole_.coordinates().at(mesh_.global_nodes()[k / dimension] * dimension + k % dimension));
    }
  }

  void groups() const {
    int const dimension = whole_.dimension();
    expect_facets(boundary_facets(whole_), boundary_facets(mesh_), false);
    EXPECT_EQ(mesh_.local().groups().size(), whole_.groups().size());
    for (PhysicalGroup const& group : whole_.groups()) {
      SCOPED_TRACE("group " + std::to_string(group.tag) + " of dimension " + std::to_string(group.dimension));
      EXPECT_EQ(mesh_.local().group(group.dimension, group.tag).name, group.name);
      std::set<std::int64_t> expected, found;
      for (int node : group_nodes(whole_, group.dimension, group.tag)) {
        if (near_nodes_.count(node) > 0) expected.insert(node);
      }
      for (int node : group_nodes(mesh_.local(), group.dimension, group.tag)) {
        if (near_nodes_.count(mesh_.global_nodes()[node]) > 0) found.insert(mesh_.global_nodes()[node]);
      }
      EXPECT_EQ(found, expected);
      if (group.dimension == dimension - 1) {
        expect_facets(group_facets(whole_, group.tag), group_facets(mesh_, group.tag), true);
      } else if (group.dimension == dimension) {
        EXPECT_NEAR(measure(mesh_, group.tag), measure(whole_, group.tag), 1e-14 * measure(whole_));
      }
    }
    BoundingBox const box = bounding_box(mesh_);
    EXPECT_EQ(box.lower, bounding_box(whole_).lower);
    EXPECT_EQ(box.upper, bounding_box(whole_).upper);
  }

  /// A node is its first cell's owner's, and all ranks know it by the same row.
  void node_owners() const {
    Numbers expected(whole_.node_count(), -1), rows(whole_.node_count()), places(rows);
    for (int cell = whole_.cell_count() - 1; cell >= 0; --cell) {
      for (int node : cells_[cell].nodes) expected[node] = owners_[cell];
    }
    Ownership const ownership = node_ownership(mesh_);
    std::int64_t next =
        std::count_if(expected.begin(), expected.end(), [&](auto r) { return r >= 0 && r < rank(); });
    EXPECT_EQ(ownership.first_row, next);
    for (int node = 0; node < mesh_.local().node_count(); ++node) {
      if (expected[mesh_.global_nodes()[node]] != rank()) continue;
      rows[mesh_.global_nodes()[node]] = next++;
      places[mesh_.global_nodes()[node]] = node;
    }
    EXPECT_EQ(ownership.first_row + ownership.owned_count, next);
    EXPECT_EQ(ownership.global_count, whole_.node_count() - std::count(expected.begin(), expected.end(), -1));
    rows = detail::distributed::sum(mesh_.communicator(), rows);
    places = detail::distributed::sum(mesh_.communicator(), places);
    for (int node = 0; node < mesh_.local().node_count(); ++node) {
      std::int64_t const number = mesh_.global_nodes()[node];
      ASSERT_EQ((Numbers{ownership.owners[node], ownership.rows[node], ownership.owner_places[node]}),
                (Numbers{expected[number], rows[number], places[number]}));
    }
  }

 private:
  int rank() const { return mesh_.communicator().rank(); }

  void expect_facets(std::vector<Facet> const& of_whole, std::vector<Facet> const& local,
                     bool owned_only) const {
    Sides expected, found;
    for (auto const [cell, side] : of_whole) {
      if (owned_only ? owners_[cell] == rank() : held_.count(cell) > 0) expected.emplace(cell, side);
    }
    for (auto const [cell, side] : local) {
      if (!owned_only || mesh_.owns(cell)) found.emplace(mesh_.global_cells()[cell], side);
    }
    EXPECT_EQ(found, expected);
  }

  Mesh whole_;
  DistributedMesh mesh_;
  std::vector<ListedCell> cells_;
  Numbers owners_, claims_;
  std::set<std::int64_t> held_, near_nodes_;
};
}  // namespace

void expect_parts_of(Mesh const& whole, DistributedMesh const& mesh, bool may_have_more_ghosts) {
  Comparison const compare(whole, mesh);
  compare.cells(may_have_more_ghosts);
  compare.coordinates();
  compare.groups();
  compare.node_owners();
}

double imbalance(DistributedMesh const& mesh) {
  double const share = mesh.owned_cell_count() / static_cast<double>(mesh.global_cell_count());
  return detail::distributed::max(mesh.communicator(), share) * mesh.communicator().size();
}
}  // namespace trowel::test
