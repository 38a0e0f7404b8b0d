// What a DistributedMesh holds, and the exchanges that set-up makes along its ghost layer. All are
// collective.
#pragma once
#include <mesh/detail/piece.hpp>
#include <mesh/detail/rows.hpp>
#include <trowel/distributed/detail/collectives.hpp>

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace trowel::detail::mesh {
struct Part : Piece {
  /// \throws InvalidArgument if the rank that a ghost names as its owner does not own it.
  Part(Communicator const& ranks, Piece piece);

  bool owns(int cell) const { return numbers.cell_owners[cell] == communicator.rank(); }

  Communicator communicator;
  int owned_count;
  std::int64_t global_count;
  /// For each neighbour, in the same order on both sides: its cells that are ghosts here, and the reverse.
  std::map<int, std::vector<int>> ghosts, lent;
};

[[noreturn]] void refuse(std::string const& cause);

/// Adds, after those of `piece`, the cells that share a vertex with an owned one, with their nodes and
/// markers.
Piece with_ghost_layer(Communicator const& communicator, Piece piece);

/// Calls `write(cell, message)` on the owner of each ghost, and `read(cell, values)` where it is a ghost.
/// A cell has `width(cell)` values.
template <class T, class Write, class Width, class Read>
void tell_ghosts(Part const& part, char const* place, Write const& write, Width const& width,
                 Read const& read) {
  std::map<int, std::vector<T>> messages;
  for (auto const& [rank, cells] : part.lent) {
    std::vector<T>& message = messages[rank];
    for (int cell : cells) write(cell, message);
  }
  messages = distributed::deliver(part.communicator, std::move(messages));
  distributed::all_or_none(part.communicator, place, [&] {
    for (auto const& [rank, cells] : part.ghosts) {
      std::vector<T> const& message = messages[rank];
      std::size_t expected = 0;
      for (int cell : cells) expected += width(cell);
      if (message.size() != expected) {
        throw InvalidArgument(std::string(place) + ": the cells of rank " + std::to_string(rank) +
                              " have another number of nodes or points there than their ghosts");
      }
      T const* values = message.data();
      for (int cell : cells) {
        read(cell, values);
        values += width(cell);
      }
    }
  });
}

/// For each of `count` points, the cell with the lowest global number that has it, or -1. Sends nothing.
std::vector<int> first_cells(Part const& part, Rows const& points, int count);

/// Gives all ranks the values of their points, which at first only the owner of each point's first cell has.
/// A T without a value has `is_set()` false.
template <class T>
void spread(Part const& part, char const* place, Rows const& points, std::vector<T>& values) {
  // The first round reaches the points of all owned cells, since their first cells are at hand. The second
  // passes those on to the far side of the ghosts.
  for (int round = 0; round < 2; ++round) {
    tell_ghosts<T>(
        part, place,
        [&](int cell, std::vector<T>& message) {
          for (int point : points[cell]) message.push_back(values[point]);
        },
        [&](int cell) { return points[cell].size(); },
        [&](int cell, T const* told) {
          for (int point : points[cell]) {
            if (!values[point].is_set()) values[point] = *told;
            ++told;
          }
        });
  }
}
}  // namespace trowel::detail::mesh
