#include <hydro/partition.hpp>

#include <fmt/format.h>

#include <limits>

namespace trowel::hydro {
Partition::Partition(Grid const& whole, int ranks) : whole_(whole) {
  auto const cost = [&](Triple const& blocks) {
    double cells_with_ghosts = 1;
    for (Axis const& axis : whole.axes) {
      int const parts = blocks[axis.index];
      cells_with_ghosts *= 1.0 * axis.cells / parts + math::min(parts - 1, 2);
    }
    return std::pair(-blocks[0] * blocks[1] * blocks[2], cells_with_ghosts);
  };
  for (int x = 1; x <= math::min(ranks, whole.axes[0].cells); ++x) {
    for (int y = 1; y <= math::min(ranks / x, whole.axes[1].cells); ++y) {
      Triple const blocks = {x, y, math::min(ranks / (x * y), whole.axes[2].cells)};
      if (cost(blocks) < cost(blocks_)) blocks_ = blocks;
    }
  }
}

Partition::Triple Partition::place_of(int rank) const {
  return {rank % blocks_[0], rank / blocks_[0] % blocks_[1], rank / (blocks_[0] * blocks_[1])};
}

Grid Partition::block(int rank) const {
  Triple const place = place_of(rank);
  Grid grid = whole_;
  if (place[2] >= blocks_[2]) {
    for (Axis& axis : grid.axes) axis.cells = 0;
    return grid;
  }
  std::int64_t stride = 1;
  for (Axis& axis : grid.axes) {
    std::int64_t const part = place[axis.index], parts = blocks_[axis.index];
    std::int64_t bounds[2] = {axis.cells * part / parts, axis.cells * (part + 1) / parts};
    for (int side = 0; side < 2; ++side) {
      if (parts > 1 && (part != side * (parts - 1) || axis.ends[side] == Boundary::periodic)) {
        axis.ends[side] = Boundary::ghosts;
        bounds[side] += outward(side);
      }
    }
    axis.first = static_cast<int>(bounds[0]);
    axis.cells = static_cast<int>(bounds[1] - bounds[0]);
    axis.stride = static_cast<int>(stride);
    stride *= axis.cells;
    if (stride > std::numeric_limits<int>::max()) {
      throw InvalidArgument(fmt::format("more than {} cells on one rank", std::numeric_limits<int>::max()));
    }
  }
  return grid;
}

std::vector<GhostCell> Partition::ghosts(int rank, std::optional<int> along) const {
  Grid const grid = block(rank);
  std::vector<GhostCell> ghosts;
  for (int cell = 0; cell < grid.cell_count(); ++cell) {
    Triple place = place_of(rank), step = {};
    for (int d = 0; d < 3; ++d) {
      step[d] =
          grid.axes[d].ends_at(cell, 1, Boundary::ghosts) - grid.axes[d].ends_at(cell, 0, Boundary::ghosts);
      place[d] = (place[d] + step[d] + blocks_[d]) % blocks_[d];
    }
    int const steps = std::abs(step[0]) + std::abs(step[1]) + std::abs(step[2]);
    if (steps == 0 || (along && (steps > 1 || step[*along] == 0))) continue;

    GhostCell ghost{cell, place[0] + blocks_[0] * (place[1] + blocks_[1] * place[2]), 0};
    Grid const owners_grid = block(ghost.owner);
    for (Axis const& theirs : owners_grid.axes) {
      int const d = theirs.index;
      int const position = step[d] == 0 ? grid.axes[d].position(cell) : step[d] > 0 ? 1 : theirs.cells - 2;
      ghost.cell_on_owner += position * theirs.stride;
    }
    ghosts.push_back(ghost);
  }
  return ghosts;
}
}  // namespace trowel::hydro
