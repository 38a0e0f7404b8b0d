// The element matrix of a hexahedron, by sum factorisation in the test and the trial function together: each
// step sums over the points along one axis, for pairs of nodes along it.
#pragma once
#include <trowel/fem/detail/hex_tile.hpp>

namespace trowel::fem::detail {
/// The product of two line functions at point q, each a value or a slope.
template <int P>
KOKKOS_FORCEINLINE_FUNCTION constexpr double pair_factor(int q, int i, bool i_is_slope, int j,
                                                         bool j_is_slope) {
  using Line = GaussLine<P>;
  return (i_is_slope ? Line::slope(q, i) : Line::value(q, i)) *
         (j_is_slope ? Line::slope(q, j) : Line::value(q, j));
}

/// A test node `i` and a trial node `j` along an axis, and their products at each point.
template <int P>
struct NodePair {
  int i, j;
  double factors[P][2][2];  ///< by point, and by whether the test and the trial function are slopes

  KOKKOS_FORCEINLINE_FUNCTION explicit NodePair(int pair) : i(pair / P), j(pair % P) {
    TROWEL_UNROLL
    for (int k = 0; k < 4 * P; ++k)
      factors[k / 4][k / 2 % 2][k % 2] = pair_factor<P>(k / 4, i, k / 2 % 2 == 1, j, k % 2 == 1);
  }
};

/// Sums along y for its pair of nodes. `linear(a, b, point)` is the factor of test slot a and trial slot b.
/// Once an axis is summed, its slope and the value have the same factors along the other axes, so four slots
/// become three (value, z, x), and then two. The points of a plane have z first.
template <int P, class Linear>
KOKKOS_FORCEINLINE_FUNCTION void sum_along_y(NodePair<P> const& y, Linear const& linear,
                                             Sums<9, P * P>& planes) {
  constexpr int lines = P * P;
  auto const slot = [](int a) { return a == 0 ? 0 : 1 + a % 3; };
  TROWEL_UNROLL
  for (int qy = 0; qy < P; ++qy) {
    TROWEL_UNROLL
    for (int k = 0; k < 16; ++k) {
      int const a = k / 4, b = k % 4;
      double const factor = y.factors[qy][a == 1][b == 1];
      TROWEL_UNROLL
      for (int q = 0; q < lines; ++q) {
        planes(math::max(a - 1, 0) * 3 + math::max(b - 1, 0), q) +=
            factor * linear(slot(a), slot(b), q % P * lines + qy * P + q / P);
      }
    }
  }
}

/// Calls `store(index, entry)` for the pair `y` in the rows of the layer `iz`, which follow each other.
template <int P, class Store>
KOKKOS_FORCEINLINE_FUNCTION void sum_layer(NodePair<P> const& y, int iz, Sums<9, P * P>& planes,
                                           Store const& store) {
  constexpr int lines = P * P, size = P * P * P;
  TROWEL_UNROLL
  for (int jz = 0; jz < P; ++jz) {
    Sums<4, P> columns;
    TROWEL_UNROLL
    for (int k = 0; k < 9; ++k) {
      int const a = k / 3, b = k % 3;
      TROWEL_UNROLL
      for (int q = 0; q < lines; ++q)
        columns.add(a / 2 * 2 + b / 2, q / P, pair_factor<P>(q % P, iz, a == 1, jz, b == 1), planes(k, q));
    }
    TROWEL_UNROLL
    for (int x = 0; x < lines; ++x) {
      int const ix = x / P, jx = x % P;
      Sum entry;
      TROWEL_UNROLL
      for (int k = 0; k < 4 * P; ++k)
        entry.add(pair_factor<P>(k % P, ix, k / P / 2 == 1, jx, k / P % 2 == 1), columns(k / P, k % P));
      store((iz * lines + y.i * P + ix) * size + jz * lines + y.j * P + jx, entry.total);
    }
  }
}
}  // namespace trowel::fem::detail
