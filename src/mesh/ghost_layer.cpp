// Each rank learns who else has the vertices of its own cells, and sends them the cells at those vertices.
#include <mesh/detail/directory.hpp>
#include <mesh/detail/elements.hpp>
#include <mesh/detail/part.hpp>
#include <mesh/detail/selector.hpp>

#include <fmt/format.h>

#include <cmath>
#include <set>
#include <unordered_map>

namespace trowel::detail::mesh {
namespace {
/// For each other rank, the owned cells that share a vertex with one of its own, ascending.
std::map<int, std::vector<int>> border_cells(Communicator const& communicator, Piece const& piece) {
  auto const for_each_owned_vertex = [&](auto const& visit) {
    for_each_cell(piece.mesh, [&](int cell, Row vertices) {
      if (piece.numbers.cell_owners[cell] != communicator.rank()) return;
      for (int vertex : vertices) visit(cell, vertex);
    });
  };
  std::vector<int> places(piece.mesh.node_count(), -1);
  std::vector<std::int64_t> numbers;
  for_each_owned_vertex([&](int, int vertex) {
    if (places[vertex] >= 0) return;
    places[vertex] = static_cast<int>(numbers.size());
    numbers.push_back(piece.numbers.nodes[vertex]);
  });
  auto const holders = other_holders(communicator, numbers);
  std::vector<bool> is_shared(numbers.size());
  for (auto const& holder : holders) is_shared[holder.first] = true;

  std::map<int, std::vector<int>> cells;
  for_each_owned_vertex([&](int cell, int vertex) {
    int const place = places[vertex];
    if (!is_shared[place]) return;
    for (auto holder = std::lower_bound(holders.begin(), holders.end(), std::pair(place, 0));
         holder != holders.end() && holder->first == place; ++holder) {
      std::vector<int>& list = cells[holder->second];
      if (list.empty() || list.back() != cell) list.push_back(cell);
    }
  });
  return cells;
}

/// A rank's piece, which grows by what it lacks of its neighbours' pieces.
class Merger {
 public:
  Merger(Piece piece, int rank)
      : mesh_(std::move(piece.mesh)),
        numbers_(std::move(piece.numbers)),
        rank_(rank),
        coordinates_(mesh_.coordinates()),
        own_nodes_(numbers_.nodes),
        own_cells_(numbers_.cells) {
    Elements const markers(mesh_.markers());
    for (int marker = 0; marker < markers.rows().size(); ++marker) {
      Row const nodes = markers.rows()[marker];
      markers.get_tags(marker, tags_);
      keep_new_tags(markers.type(marker), {nodes.begin(), nodes.end()});
    }
  }

  void add(Piece const& piece, int owner) {
    std::vector<int> const nodes = add_nodes(piece, owner);
    Elements const cells(piece.mesh.cells()), markers(piece.mesh.markers());
    for (int cell = 0; cell < cells.rows().size(); ++cell) {
      std::int64_t const number = piece.numbers.cells[cell];
      if (own_cells_.find(number) >= 0) continue;
      cells.get_tags(cell, tags_);
      Added& added = added_[cells.type(cell)];
      append(added.block, cells.rows()[cell], nodes, tags_);
      added.cells.push_back(number);
      added.owners.push_back(owner);
    }
    for (int marker = 0; marker < markers.rows().size(); ++marker) {
      Row const marked = markers.rows()[marker];
      markers.get_tags(marker, tags_);
      keep_new_tags(markers.type(marker), pick(nodes, {marked.begin(), marked.end()}));
      if (!tags_.empty()) append(added_[markers.type(marker)].block, marked, nodes, tags_);
    }
  }

  Piece finish() {
    std::vector<ElementBlock> blocks = mesh_.cells();
    blocks.insert(blocks.end(), mesh_.markers().begin(), mesh_.markers().end());
    for (auto& [type, added] : added_) {
      added.block.type = type;
      blocks.push_back(std::move(added.block));
      numbers_.cells.insert(numbers_.cells.end(), added.cells.begin(), added.cells.end());
      numbers_.cell_owners.insert(numbers_.cell_owners.end(), added.owners.begin(), added.owners.end());
    }
    check_types(blocks, mesh_.dimension());
    return {{Unchecked{}, mesh_.dimension(), std::move(coordinates_), std::move(blocks), mesh_.groups()},
            std::move(numbers_)};
  }

 private:
  struct Added {
    ElementBlock block;
    std::vector<std::int64_t> cells;
    std::vector<int> owners;
  };

  /// Returns the number here of each node of `piece`.
  std::vector<int> add_nodes(Piece const& piece, int owner) {
    // Wide enough for any rounding: this is to catch numbers that are not global.
    auto const [lower, upper] = bounding_box(piece.mesh);
    double const tolerance = 1e-4 * std::max({upper[0] - lower[0], upper[1] - lower[1], upper[2] - lower[2]});
    std::size_t const dimension = mesh_.dimension();
    std::vector<int> nodes;
    for (std::int64_t number : piece.numbers.nodes) {
      double const* const x = &piece.mesh.coordinates()[nodes.size() * dimension];
      int node = own_nodes_.find(number);
      if (node < 0) {
        auto const [entry, is_new] =
            added_nodes_.try_emplace(number, static_cast<int>(numbers_.nodes.size()));
        node = entry->second;
        if (is_new) {
          numbers_.nodes.push_back(number);
          coordinates_.insert(coordinates_.end(), x, x + dimension);
        }
      }
      for (std::size_t d = 0; d < dimension; ++d) {
        double const here = coordinates_[node * dimension + d];
        if (std::abs(here - x[d]) <= tolerance) continue;
        refuse(fmt::format("the global node {} has {} = {} on rank {}, but {} on rank {}", number, "xyz"[d],
                           here, rank_, x[d], owner));
      }
      nodes.push_back(node);
    }
    return nodes;
  }

  /// Leaves in `tags_` those that no marker on the same nodes has had.
  void keep_new_tags(CellType type, std::vector<int> nodes) {
    std::sort(nodes.begin(), nodes.end());
    auto const is_known = [&](int tag) { return !marked_.emplace(type, tag, nodes).second; };
    tags_.erase(std::remove_if(tags_.begin(), tags_.end(), is_known), tags_.end());
  }

  Mesh mesh_;
  GlobalNumbers numbers_;
  int rank_;
  std::vector<double> coordinates_;
  NumberIndex own_nodes_, own_cells_;
  std::unordered_map<std::int64_t, int> added_nodes_;
  std::map<CellType, Added> added_;
  std::set<std::tuple<CellType, int, std::vector<int>>> marked_;
  std::vector<int> tags_;
};

std::map<int, std::vector<char>> border_messages(Communicator const& communicator, Piece const& piece) {
  std::map<int, std::vector<char>> messages;
  Selector select(piece.mesh);
  for (auto& [rank, cells] : border_cells(communicator, piece)) {
    messages[rank] = pack(piece_of(select(std::move(cells)), piece.numbers));
  }
  return messages;
}
}  // namespace

Piece with_ghost_layer(Communicator const& communicator, Piece piece) {
  if (communicator.size() == 1) return piece;
  auto const messages = distributed::deliver(communicator, border_messages(communicator, piece));
  distributed::all_or_none(communicator, "trowel::DistributedMesh", [&] {
    if (messages.empty()) return;
    Merger merger(std::move(piece), communicator.rank());
    for (auto const& [owner, message] : messages) merger.add(unpack(message), owner);
    piece = merger.finish();
  });
  return piece;
}
}  // namespace trowel::detail::mesh
