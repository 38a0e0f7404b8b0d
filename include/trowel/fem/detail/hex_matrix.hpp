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

/// The cell's axes in the order in which they are summed, which starts at `First`.
template <int P, int First>
struct Axes {
  /// The distance between neighbouring nodes or points along the n-th of them.
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int step(int n) {
    return (First + n) % 3 == 0 ? 1 : (First + n) % 3 == 1 ? P : P * P;
  }
  /// The cell's slot for the value, 0, or for the slope along one of them, 1 to 3.
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int slot(int a) {
    return a == 0 ? 0 : 1 + (First + a - 1) % 3;
  }
};

/// The entries of a row of an element matrix whose trial nodes lie along one axis.
template <int P>
struct alignas(P == 2 ? 16 : 8) EntryLine {
  double entries[P];
};

/// Calls `store(index of the first, EntryLine)` for the entries between the test and the trial nodes that are
/// at the pair `x` along the first of the Axes, which are named x, y and z here. `linear(a, b, point)` is the
/// factor of test slot a and trial slot b. Once an axis is summed, its slope and the value have the same
/// factors along the other axes, so four slots become three, and then two.
template <class Axes, int P, class Linear, class Store>
KOKKOS_FORCEINLINE_FUNCTION void hex_matrix_part(NodePair<P> const& x, Linear const& linear,
                                                 Store const& store) {
  constexpr int lines = P * P, size = P * P * P;
  constexpr int dx = Axes::step(0), dy = Axes::step(1), dz = Axes::step(2);
  Sums<9, lines> planes;
  TROWEL_UNROLL
  for (int qx = 0; qx < P; ++qx) {
    TROWEL_UNROLL
    for (int k = 0; k < 16; ++k) {
      int const a = k / 4, b = k % 4;
      double const factor = x.factors[qx][a == 1][b == 1];
      TROWEL_UNROLL
      for (int q = 0; q < lines; ++q) {
        planes(math::max(a - 1, 0) * 3 + math::max(b - 1, 0), q) +=
            factor * linear(Axes::slot(a), Axes::slot(b), qx * dx + q % P * dy + q / P * dz);
      }
    }
  }
  TROWEL_UNROLL
  for (int y = 0; y < lines; ++y) {
    int const iy = y / P, jy = y % P;
    Sums<4, P> columns;
    TROWEL_UNROLL
    for (int k = 0; k < 9; ++k) {
      int const a = k / 3, b = k % 3;
      TROWEL_UNROLL
      for (int q = 0; q < lines; ++q)
        columns.add(a / 2 * 2 + b / 2, q / P, pair_factor<P>(q % P, iy, a == 1, jy, b == 1), planes(k, q));
    }
    TROWEL_UNROLL
    for (int iz = 0; iz < P; ++iz) {
      EntryLine<P> line;
      TROWEL_UNROLL
      for (int jz = 0; jz < P; ++jz) {
        Sum entry;
        TROWEL_UNROLL
        for (int k = 0; k < 4 * P; ++k)
          entry.add(pair_factor<P>(k % P, iz, k / P / 2 == 1, jz, k / P % 2 == 1), columns(k / P, k % P));
        line.entries[jz] = entry.total;
      }
      store((x.i * dx + iy * dy + iz * dz) * size + x.j * dx + jy * dy, line);
    }
  }
}
}  // namespace trowel::fem::detail
