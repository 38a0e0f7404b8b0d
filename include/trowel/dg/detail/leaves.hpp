#pragma once
#include <trowel/core/spaces.hpp>
#include <trowel/dg/detail/morton.hpp>
#include <trowel/distributed/communicator.hpp>

namespace trowel::dg::detail {
/// What one rank knows of a tree's leaves: its own stretch of the curve, and some ghosts from other ranks.
struct Leaves {
  static constexpr int unknown = -1;

  Communicator communicator;
  MortonCurve curve;
  Span<CellKey const> keys;  ///< its own and then the ghosts', each along the curve
  int own_count;
  std::int64_t first, total;             ///< of the numbers that count through all ranks
  std::uint64_t begin, end;              ///< of the positions that its own cover
  Span<std::int64_t const> ghosts = {};  ///< their numbers

  /// Whether the leaf at the anchor of `cell` is this rank's.
  KOKKOS_FUNCTION bool owns(CellKey cell) const {
    return begin <= MortonCurve::anchor(cell) && MortonCurve::anchor(cell) < end;
  }

  /// The leaf at the anchor of `cell`, or `unknown`. The search starts from the own leaf `near`.
  KOKKOS_FUNCTION int find(CellKey cell, int near) const {
    if (owns(cell)) return find_element(keys.data(), own_count, cell, near);
    std::uint64_t const position = MortonCurve::anchor(cell);
    if (ghosts.extent(0) == 0 || position < MortonCurve::anchor(keys(own_count))) return unknown;
    int const found = own_count + find_element(keys.data() + own_count, ghosts.extent_int(0), cell, 0);
    return position < curve.end(keys(found)) ? found : unknown;
  }
};
}  // namespace trowel::dg::detail
