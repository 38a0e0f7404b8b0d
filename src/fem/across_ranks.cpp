// A space on a distributed mesh numbers its owned nodes first. Every cell round an owned node is on this
// rank, so assembly needs only the values of ghosts, and sends nothing back.
#include <fem/detail/space_state.hpp>
#include <trowel/distributed/detail/collectives.hpp>
#include <trowel/mesh/ownership.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace trowel::fem::detail {
namespace {
namespace collectives = trowel::detail::distributed;
char const* const space_name = "trowel::fem::Space";

/// The cells of a mesh by their number, and where their nodes are in a Numbering.
class CellPlaces {
 public:
  struct Place {
    std::size_t block, first, count;
  };

  CellPlaces(Mesh const& mesh, int order) {
    for (ElementBlock const& block : mesh.cells()) {
      starts_.push_back(starts_.back() + block.size());
      strides_.push_back(basis::lagrange_nodes(basis::reference_cell(block.type).shape, order).size());
    }
  }

  Place operator[](int cell) const {
    std::size_t const block = std::upper_bound(starts_.begin(), starts_.end(), cell) - starts_.begin() - 1;
    return {block, (cell - starts_[block]) * strides_[block], strides_[block]};
  }

 private:
  std::vector<int> starts_ = {0};
  std::vector<std::size_t> strides_;
};

/// Between the local and the global numbers of a Numbering's nodes.
class GlobalNodes {
 public:
  GlobalNodes(Communicator const& ranks, Numbering& numbering)
      : numbering_(numbering),
        owned_(owned_count(numbering)),
        first_(collectives::sum_before(ranks, owned_)),
        total_(ranks.sum(owned_)) {}

  void index_ghosts() {
    for (int node = owned_; node < numbering_.node_count; ++node) {
      std::int64_t const number = global(node);
      if (number < 0 || number >= total_ || is_owned(number)) {
        throw InvalidArgument(
            fmt::format("the ghost node {} has the global number {}, need one of another rank in [0, {})",
                        node, number, total_));
      }
      if (!ghosts_.emplace(number, node).second)
        throw InvalidArgument(fmt::format("two ghost nodes have the global number {}", number));
    }
  }

  std::int64_t global(int node) const {
    return node < owned_ ? first_ + node : numbering_.ghosts[node - owned_];
  }

  /// A number that is new becomes a further ghost.
  int local(std::int64_t number) {
    if (is_owned(number)) return static_cast<int>(number - first_);
    auto const [found, is_new] = ghosts_.emplace(number, numbering_.node_count);
    if (is_new) {
      ++numbering_.node_count;
      numbering_.ghosts.push_back(number);
    }
    return found->second;
  }

 private:
  bool is_owned(std::int64_t number) const { return number >= first_ && number < first_ + owned_; }

  Numbering& numbering_;
  int owned_;
  std::int64_t first_, total_;
  std::unordered_map<std::int64_t, int> ghosts_;
};

DistributedScatter scatter_to_ghosts(Queue const& queue, Communicator const& ranks, std::size_t owned,
                                     std::vector<std::int64_t> const& ghosts) {
  return {queue, ranks, DistributedSet::global(owned, ghosts), IndexSet(ghosts.size())};
}

/// Counts the cells of each owned node twice: among those on this rank, and by asking their owners.
void check_complete(Queue const& queue, DistributedMesh const& mesh, int order, Numbering const& numbering) {
  int const owned = owned_count(numbering);
  CellPlaces const places(mesh.local(), order);
  std::vector<int> held(numbering.node_count), of_owned_cells(numbering.node_count);
  for (int cell = 0; cell < mesh.local().cell_count(); ++cell) {
    auto const [block, first, count] = places[cell];
    for (std::size_t k = first; k < first + count; ++k) {
      ++held[numbering.cell_nodes[block][k]];
      of_owned_cells[numbering.cell_nodes[block][k]] += mesh.owns(cell);
    }
  }
  auto const counts = to_device(queue, "trowel::fem::cells_of_nodes", of_owned_cells);
  scatter_to_ghosts(queue, mesh.communicator(), owned, numbering.ghosts)
      .reverse(queue, Span<int>(counts.data() + owned, numbering.ghosts.size()),
               Span<int>(counts.data(), owned), Combine::add);
  std::vector<int> const all = to_host(queue, counts);
  collectives::all_or_none(mesh.communicator(), space_name, [&] {
    for (int node = 0; node < owned; ++node) {
      if (all[node] == held[node]) continue;
      throw InvalidArgument(fmt::format("the node {} is on {} cells, but its owner holds only {} of them",
                                        node, all[node], held[node]));
    }
  });
}

/// With Ordering::by_component a ghost's unknowns depend on how many nodes its owner has.
std::vector<std::int64_t> ghost_unknowns(Queue const& queue, SpaceState const& space,
                                         std::vector<std::int64_t> const& ghost_nodes) {
  Unknowns const& unknowns = space.unknowns;
  std::size_t const components = unknowns.components;
  std::vector<std::int64_t> spelled(ghost_nodes.size() * components);
  for (std::size_t k = 0; k < spelled.size(); ++k)
    spelled[k] = ghost_nodes[k / components] * unknowns.components + static_cast<int>(k % components);
  if (unknowns.node_stride == unknowns.components) return spelled;

  std::vector<std::int64_t> by_node;
  for (int node = 0; node < unknowns.owned_nodes; ++node) {
    for (int c = 0; c < unknowns.components; ++c) by_node.push_back(space.first_unknown + unknowns(node, c));
  }
  auto const given = to_device(queue, "trowel::fem::owned_unknowns", by_node);
  auto const received = allocate<std::int64_t>(queue, "trowel::fem::ghost_unknowns", spelled.size());
  scatter_to_ghosts(queue, space.communicator, by_node.size(), spelled).forward(queue, given, received);
  return to_host(queue, received);
}
}  // namespace

Numbering number_across_ranks(DistributedMesh const& mesh, int order) {
  Numbering numbering = number_nodes(mesh.local(), order);
  Ownership const ownership = point_ownership(mesh, numbering.node_count, numbering.cell_nodes);
  auto const is_owned = [&](int node) { return ownership.owners[node] == mesh.communicator().rank(); };
  for (int node = 0; node < numbering.node_count; ++node) {
    if (!is_owned(node)) numbering.ghosts.push_back(ownership.rows[node]);
  }
  std::vector<std::int64_t>& ghosts = numbering.ghosts;
  std::sort(ghosts.begin(), ghosts.end());
  for (std::vector<int>& nodes : numbering.cell_nodes) {
    for (int& node : nodes) {
      std::int64_t const row = ownership.rows[node];
      node = static_cast<int>(
          is_owned(node) ? row - ownership.first_row
                         : ownership.owned_count +
                               (std::lower_bound(ghosts.begin(), ghosts.end(), row) - ghosts.begin()));
    }
  }
  return numbering;
}

Numbering complete_numbering(Queue const& queue, DistributedMesh const& mesh, int order,
                             Numbering numbering) {
  Communicator const& ranks = mesh.communicator();
  CellPlaces const places(mesh.local(), order);
  GlobalNodes nodes(ranks, numbering);
  Ownership const cells = cell_ownership(mesh);
  std::map<int, std::vector<int>> questions;
  collectives::all_or_none(ranks, space_name, [&] {
    nodes.index_ghosts();
    numbering.cell_nodes.resize(mesh.local().cells().size());
    for (int cell = 0; cell < mesh.local().cell_count(); ++cell) {
      if (!mesh.owns(cell)) {
        questions[cells.owners[cell]].push_back(cells.owner_places[cell]);
      } else if (places[cell].first >= numbering.cell_nodes[places[cell].block].size()) {
        throw InvalidArgument(fmt::format("the numbering lacks the owned cell {}", cell));
      }
    }
  });

  std::map<int, std::vector<std::int64_t>> answers;
  for (auto const& [rank, asked] : collectives::deliver(ranks, std::move(questions))) {
    for (int cell : asked) {
      auto const [block, first, count] = places[cell];
      for (std::size_t k = first; k < first + count; ++k)
        answers[rank].push_back(nodes.global(numbering.cell_nodes[block][k]));
    }
  }
  answers = collectives::deliver(ranks, std::move(answers));

  collectives::all_or_none(ranks, space_name, [&] {
    std::map<int, std::size_t> read;
    for (int cell = 0; cell < mesh.local().cell_count(); ++cell) {
      auto const [block, first, count] = places[cell];
      std::vector<int>& listed = numbering.cell_nodes[block];
      for (std::size_t k = first; !mesh.owns(cell) && k < first + count; ++k) {
        int const owner = cells.owners[cell];
        std::int64_t const number = answers[owner][read[owner]++];
        if (k == listed.size()) listed.push_back(nodes.local(number));
        if (nodes.global(listed[k]) == number) continue;
        throw InvalidArgument(
            fmt::format("the ghost cell {} has the global node {} where its owner, rank {}, has {}", cell,
                        nodes.global(listed[k]), owner, number));
      }
    }
  });
  check_complete(queue, mesh, order, numbering);
  return numbering;
}

void connect_ranks(Queue const& queue, SpaceState& space, std::vector<std::int64_t> const& ghost_nodes) {
  std::int64_t const size = std::int64_t{space.unknowns.owned_nodes} * space.unknowns.components;
  space.first_unknown = collectives::sum_before(space.communicator, size);
  space.global_size = space.communicator.sum(size);
  if (!space.partition) return;
  std::vector<std::int64_t> const ghosts = ghost_unknowns(queue, space, ghost_nodes);
  space.ghost_unknowns = to_device(queue, "trowel::fem::ghost_unknowns", ghosts);
  space.halo =
      std::make_shared<DistributedScatter>(scatter_to_ghosts(queue, space.communicator, size, ghosts));
}
}  // namespace trowel::fem::detail
