// Who owns the values that lie on a DistributedMesh, and how their copies are kept up to date.
#pragma once
#include <trowel/distributed/distributed_scatter.hpp>
#include <trowel/mesh/distributed_mesh.hpp>

#include <cstdint>
#include <vector>

namespace trowel {
/// The owners of the entries of an array that each rank holds in its own order, owned and ghost entries
/// mixed.
struct Ownership {
  /// For each entry: the rank that owns it, and its place in that rank's array.
  std::vector<int> owners, owner_places;

  /// For each entry, a number without gaps, as for the rows of a matrix: the owned entries of rank 0 in their
  /// order, then those of rank 1, and so on.
  std::vector<std::int64_t> rows;

  /// This rank owns the rows from `first_row` to `first_row + owned_count - 1`.
  int owned_count = 0;
  std::int64_t first_row = 0, global_count = 0;
};

// All these calls are collective.

/// Of the cells of `mesh.local()`.
Ownership cell_ownership(DistributedMesh const& mesh);

/// Of the nodes of `mesh.local()`, by the rule of `point_ownership`.
Ownership node_ownership(DistributedMesh const& mesh);

/// Of `count` points that cells share, such as the nodes of a finite element space, edges or faces.
///
/// A point belongs to the owner of the cell with the lowest global number that has it, so all its cells are
/// in that rank's `local()`. A point that no cell has belongs to this rank.
///
/// \param cell_points  for each of `mesh.local().cells()`: cells x points, last index fastest, each in
///   [0, count). Ranks number their points as they like: the i-th point of a cell is the same on all of them.
///   Cells that share a point must share a vertex.
/// \throws InvalidArgument on every rank if an extent or a number is wrong on any.
Ownership point_ownership(DistributedMesh const& mesh, int count,
                          std::vector<std::vector<int>> const& cell_points);

/// A plan for arrays with one value or row for each entry. `forward(queue, x, x)` updates the ghost entries,
/// and `reverse(queue, x, x, Combine::add)` adds them to their owners. Waits for `queue`.
DistributedScatter ghost_scatter(Queue const& queue, Communicator const& communicator,
                                 Ownership const& ownership);
}  // namespace trowel
