// Cuts the grid into a block for each rank.
#pragma once
#include <hydro/grid.hpp>
#include <trowel/materials.hpp>

#include <array>
#include <optional>
#include <vector>

namespace trowel::hydro {
class Partition {
 public:
  /// Uses as many ranks as can have a cell, and among such cuts the one with the fewest ghosts.
  Partition(Grid const& whole, int ranks);

  /// A rank's cells, with a layer of ghosts on each side that touches another block. It may have none.
  /// \throws InvalidArgument if they are more than an `int` counts.
  Grid block(int rank) const;

  /// All ghosts of a block, or only those that are next to its own cells `along` one axis.
  std::vector<GhostCell> ghosts(int rank, std::optional<int> along = {}) const;

 private:
  using Triple = std::array<int, 3>;

  Triple place_of(int rank) const;

  Grid whole_;
  Triple blocks_ = {1, 1, 1};  ///< along each axis
};
}  // namespace trowel::hydro
