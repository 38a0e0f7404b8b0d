// Checks a partition that the caller made, first on each rank and then between them.
#include <mesh/detail/directory.hpp>
#include <mesh/detail/part.hpp>
#include <mesh/detail/selector.hpp>

#include <fmt/format.h>

#include <numeric>

namespace trowel::detail::mesh {
namespace {
constexpr char const* constructor = "trowel::DistributedMesh";

void check_numbers(char const* what, std::vector<std::int64_t> const& numbers, int count) {
  if (numbers.size() != static_cast<std::size_t>(count)) {
    refuse(fmt::format("got {} global numbers for {} {}s", numbers.size(), count, what));
  }
  for (int i = 0; i < count; ++i) {
    if (numbers[i] < 0)
      refuse(fmt::format("{} {} has the global number {}, need 0 or more", what, i, numbers[i]));
  }
  if (auto const number = NumberIndex(numbers).repeated()) {
    refuse(fmt::format("two {}s have the global number {}", what, *number));
  }
}

void check_owners(Communicator const& communicator, std::vector<int> const& owners, int cells,
                  bool are_numbered) {
  if (owners.size() != static_cast<std::size_t>(cells)) {
    refuse(fmt::format("got {} owners for {} cells", owners.size(), cells));
  }
  for (int cell = 0; cell < cells; ++cell) {
    if (owners[cell] < 0 || owners[cell] >= communicator.size()) {
      refuse(
          fmt::format("cell {} has the owner {}, outside [0, {})", cell, owners[cell], communicator.size()));
    }
    if (!are_numbered && owners[cell] != communicator.rank()) {
      refuse(fmt::format("cell {} is a ghost, so the cells need global numbers", cell));
    }
  }
}

/// Fills in what the caller may leave out.
void complete_numbers(Communicator const& communicator, int cells, int nodes, GlobalNumbers& numbers) {
  bool const are_numbered =
      distributed::sum(communicator, static_cast<std::int64_t>(numbers.cells.size())) > 0;
  if (!are_numbered) {
    numbers.cells.resize(cells);
    std::iota(numbers.cells.begin(), numbers.cells.end(),
              distributed::sum_before(communicator, std::int64_t{cells}));
  }
  if (numbers.cell_owners.empty()) numbers.cell_owners.assign(cells, communicator.rank());
  distributed::all_or_none(communicator, constructor, [&] {
    check_numbers("node", numbers.nodes, nodes);
    check_numbers("cell", numbers.cells, cells);
    check_owners(communicator, numbers.cell_owners, cells, are_numbered);
  });
}

/// An empty mesh with the dimension and the order of all the `outlines`, and the groups of any.
Mesh merge_outlines(std::map<int, std::vector<char>> const& outlines) {
  if (outlines.empty()) refuse("no rank has a cell");
  int const first_rank = outlines.begin()->first;
  Mesh const first = unpack(outlines.begin()->second).mesh;
  std::map<std::pair<int, int>, PhysicalGroup> known;
  for (auto const& [rank, message] : outlines) {
    Mesh const mesh = unpack(message).mesh;
    if (mesh.dimension() != first.dimension() || mesh.order() != first.order()) {
      refuse(
          fmt::format("the cells of rank {} have dimension {} and order {}, those of rank {} have {} and {}",
                      rank, mesh.dimension(), mesh.order(), first_rank, first.dimension(), first.order()));
    }
    for (PhysicalGroup const& group : mesh.groups()) {
      std::string& name = known.try_emplace({group.dimension, group.tag}, group).first->second.name;
      if (name.empty()) name = group.name;
      if (group.name.empty() || group.name == name) continue;
      refuse(fmt::format("the group {} of dimension {} is \"{}\" on rank {}, but \"{}\" on another",
                         group.tag, group.dimension, group.name, rank, name));
    }
  }
  std::vector<PhysicalGroup> groups;
  groups.reserve(known.size());
  for (auto const& entry : known) groups.push_back(entry.second);
  return empty_mesh(first.dimension(), first.order(), std::move(groups));
}

/// `local`, or an empty mesh, with the groups of all ranks.
Mesh with_all_groups(Communicator const& communicator, std::optional<Mesh> const& local) {
  bool const has_cells = local && local->cell_count() > 0;
  std::map<int, std::vector<char>> outlines, merged;
  if (has_cells) outlines[0] = pack({empty_mesh(local->dimension(), local->order(), local->groups()), {}});
  outlines = distributed::deliver(communicator, std::move(outlines));
  distributed::all_or_none(communicator, constructor, [&] {
    if (communicator.rank() != 0) return;
    std::vector<char> const message = pack({merge_outlines(outlines), {}});
    for (int rank = 0; rank < communicator.size(); ++rank) merged[rank] = message;
  });
  Mesh outline = unpack(distributed::deliver(communicator, std::move(merged)).at(0)).mesh;
  if (!has_cells) return outline;
  std::vector<ElementBlock> blocks = local->cells();
  blocks.insert(blocks.end(), local->markers().begin(), local->markers().end());
  return {Unchecked{}, local->dimension(), local->coordinates(), std::move(blocks), outline.groups()};
}

void check_one_owner_each(Communicator const& communicator, GlobalNumbers const& numbers) {
  std::vector<std::int64_t> owned;
  for (std::size_t cell = 0; cell < numbers.cells.size(); ++cell) {
    if (numbers.cell_owners[cell] == communicator.rank()) owned.push_back(numbers.cells[cell]);
  }
  auto const rivals = other_holders(communicator, owned);
  distributed::all_or_none(communicator, constructor, [&] {
    if (rivals.empty()) return;
    refuse(fmt::format("the ranks {} and {} both own the global cell {}", communicator.rank(),
                       rivals[0].second, owned[rivals[0].first]));
  });
}

void check_ghosts_match_their_owners(Part const& part) {
  Rows const nodes(part.mesh.cells());
  tell_ghosts<std::int64_t>(
      part, constructor,
      [&](int cell, std::vector<std::int64_t>& message) {
        for (int node : nodes[cell]) message.push_back(part.numbers.nodes[node]);
      },
      [&](int cell) { return nodes[cell].size(); },
      [&](int cell, std::int64_t const* told) {
        for (int node : nodes[cell]) {
          if (part.numbers.nodes[node] == *told++) continue;
          refuse(fmt::format("the global cell {} has the global node {} where its owner, rank {}, has {}",
                             part.numbers.cells[cell], part.numbers.nodes[node],
                             part.numbers.cell_owners[cell], told[-1]));
        }
      });
}

std::shared_ptr<Part const> callers_part(Communicator const& communicator, std::optional<Mesh> const& local,
                                         GlobalNumbers numbers) {
  Piece piece{with_all_groups(communicator, local), std::move(numbers)};
  complete_numbers(communicator, piece.mesh.cell_count(), piece.mesh.node_count(), piece.numbers);
  check_one_owner_each(communicator, piece.numbers);
  auto part = std::make_shared<Part const>(communicator, with_ghost_layer(communicator, std::move(piece)));
  check_ghosts_match_their_owners(*part);
  return part;
}
}  // namespace
}  // namespace trowel::detail::mesh

trowel::DistributedMesh::DistributedMesh(Communicator const& communicator, std::optional<Mesh> const& local,
                                         GlobalNumbers numbers)
    : part_(detail::mesh::callers_part(communicator, local, std::move(numbers))) {}
