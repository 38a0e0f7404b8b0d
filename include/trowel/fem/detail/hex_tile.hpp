// The steps of sum factorisation on a team's hexahedra, with P nodes and P Gauss points along each axis of
// the cube [0, 1]^3. All extents and coefficients are constants, so the steps unroll into registers.
#pragma once
#include <trowel/fem/detail/evaluate.hpp>

namespace trowel::fem::detail {
template <int P>
struct GaussLine {
  static_assert(P == 2 || P == 3);

  KOKKOS_FORCEINLINE_FUNCTION static constexpr double point(int q) {
    return P == 2 ? 0.5 + (2 * q - 1) * 0.28867513459481288225 : 0.5 + (q - 1) * 0.38729833462074168852;
  }
  KOKKOS_FORCEINLINE_FUNCTION static constexpr double weight(int q) {
    return P == 2 ? 0.5 : q == 1 ? 8.0 / 18 : 5.0 / 18;
  }
  KOKKOS_FORCEINLINE_FUNCTION static constexpr double value(int q, int i) {
    double const t = point(q);
    if (P == 2) return i == 0 ? 1 - t : t;
    return i == 0 ? (1 - t) * (1 - 2 * t) : i == 1 ? 4 * t * (1 - t) : t * (2 * t - 1);
  }
  KOKKOS_FORCEINLINE_FUNCTION static constexpr double slope(int q, int i) {
    if (P == 2) return i == 0 ? -1 : 1;
    return i == 0 ? 4 * point(q) - 3 : i == 1 ? 4 - 8 * point(q) : 4 * point(q) - 1;
  }
};

/// A sum whose first addition, and whose terms with a constant factor of 0, cost nothing.
struct Sum {
  double total = -0.0;

  KOKKOS_FORCEINLINE_FUNCTION void add(double constant, double x) {
    if (constant != 0) total += constant * x;
  }
};

/// A table of Sums. An array of them would be initialised by a loop, which keeps the loop around it scalar.
template <int Rows, int Columns>
class Sums {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Sums() {
    TROWEL_UNROLL
    for (int row = 0; row < Rows; ++row) {
      TROWEL_UNROLL
      for (int column = 0; column < Columns; ++column) totals_[row][column] = -0.0;
    }
  }
  KOKKOS_FORCEINLINE_FUNCTION double& operator()(int row, int column) { return totals_[row][column]; }
  KOKKOS_FORCEINLINE_FUNCTION void add(int row, int column, double constant, double x) {
    if (constant != 0) totals_[row][column] += constant * x;
  }

 private:
  double totals_[Rows][Columns];
};

/// `Size` values for each of a team's `Cells`: in its scratch on a GPU, and on a CPU on the stack, with the
/// cells in vector lanes.
template <int Cells, int Size>
class Tile {
 public:
  /// Odd, so that the same value of neighbouring cells is in other banks.
  static constexpr int stride = Size | 1;
  static constexpr std::size_t scratch_bytes = on_gpu ? sizeof(double) * Cells * stride : 0;
  struct alignas(64) Stack {
    double values[on_gpu ? 1 : Cells * Size];
  };

  KOKKOS_FORCEINLINE_FUNCTION Tile(Team const& team, Stack& stack)
      : team_(team),
        values_(on_gpu ? trowel::detail::team_scratch<double>(team, scratch_bytes) : stack.values) {}

  KOKKOS_FORCEINLINE_FUNCTION double& operator()(int cell, int index) const {
    return values_[on_gpu ? cell * stride + index : index * Cells + cell];
  }

  /// Calls `step(cell, item)` for `Items` items of each cell. A thread keeps its items from call to call.
  /// A CPU makes each `Item` from its number before the loop over the cells, which a branch would keep
  /// scalar.
  template <int Items, class Item = int, class Step>
  KOKKOS_FORCEINLINE_FUNCTION void compute(Step const& step) const {
    if constexpr (on_gpu) {
      move<Items>([&](int cell, int number) { step(cell, Item(number)); });
    } else {
      for (int number = 0; number < Items; ++number) {
        Item const item(number);
        TROWEL_EIGHT_LANES
        for (int cell = 0; cell < Cells; ++cell) step(cell, item);
      }
    }
  }

  /// The same, for steps that only move values between the tile and the mesh's arrays.
  template <int Items, class Step>
  KOKKOS_FORCEINLINE_FUNCTION void move(Step const& step) const {
    if constexpr (on_gpu) {
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team_, Cells * Items),
                           [&](unsigned k) { step(k / Items, k % Items); });
    } else {
      for (int cell = 0; cell < Cells; ++cell) {
        for (int item = 0; item < Items; ++item) step(cell, item);
      }
    }
  }

  /// Copies `Items` values of each cell, from the index `from` on, to the cells' consecutive rows at `to`.
  template <int Items>
  KOKKOS_FORCEINLINE_FUNCTION void write(int from, double* to) const {
    if constexpr (on_gpu) {
      move<Items>([&](int cell, int item) { to[cell * Items + item] = (*this)(cell, from + item); });
    } else {
      TROWEL_EIGHT_LANES
      for (int item = 0; item < Items; ++item) {
        TROWEL_UNROLL
        for (int cell = 0; cell < Cells; ++cell) to[cell * Items + item] = (*this)(cell, from + item);
      }
    }
  }

  /// The same on a GPU, for enough `Items` to fill a team, and rows that lie `Step` apart.
  template <int Items, int Step>
  KOKKOS_FORCEINLINE_FUNCTION void write_part(int from, double* to) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team_, Items), [&](int item) {
      TROWEL_UNROLL
      for (int cell = 0; cell < Cells; ++cell) to[cell * Step + item] = (*this)(cell, from + item);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void barrier() const {
    if constexpr (on_gpu) team_.team_barrier();
  }

 private:
  Team const& team_;
  double* values_;
};

/// Contracts the x axis of the P^3 nodal values at `from`, on the line `(j, k)`. Leaves 2 P^3 values at `to`.
template <int P, class Tile>
KOKKOS_FORCEINLINE_FUNCTION void interpolate_x(Tile const& tile, int cell, int line, int from, int to) {
  double nodal[P];
  TROWEL_UNROLL
  for (int i = 0; i < P; ++i) nodal[i] = tile(cell, from + line * P + i);
  TROWEL_UNROLL
  for (int q = 0; q < P; ++q) {
    Sum value, slope;
    TROWEL_UNROLL
    for (int i = 0; i < P; ++i) {
      value.add(GaussLine<P>::value(q, i), nodal[i]);
      slope.add(GaussLine<P>::slope(q, i), nodal[i]);
    }
    tile(cell, to + line * P + q) = value.total;
    tile(cell, to + P * P * P + line * P + q) = slope.total;
  }
}

/// A field on the column of points `(qx, qy)`, from the result of interpolate_x.
template <int P>
struct FieldColumn {
  Sum value[P], along_x[P], along_y[P];

  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION void load(Tile const& tile, int cell, int qx, int qy, int from) {
    TROWEL_UNROLL
    for (int line = 0; line < P * P; ++line) {
      int const j = line % P, k = line / P;
      double const x = tile(cell, from + line * P + qx);
      value[k].total += GaussLine<P>::value(qy, j) * x;
      along_y[k].total += GaussLine<P>::slope(qy, j) * x;
      along_x[k].total += GaussLine<P>::value(qy, j) * tile(cell, from + P * P * P + line * P + qx);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Jet<double, 3> at(int qz) const {
    Sum sums[4];
    TROWEL_UNROLL
    for (int k = 0; k < P; ++k) {
      sums[0].add(GaussLine<P>::value(qz, k), value[k].total);
      sums[1].add(GaussLine<P>::value(qz, k), along_x[k].total);
      sums[2].add(GaussLine<P>::value(qz, k), along_y[k].total);
      sums[3].add(GaussLine<P>::slope(qz, k), value[k].total);
    }
    return {sums[0].total, {{sums[1].total, sums[2].total, sums[3].total}}};
  }
};

/// The trilinear map on a column of points, from the 8 x 3 coordinates at `from`. It is linear along the
/// column.
struct GeometryColumn {
  Vector<double, 3> x[2], along_x[2], along_y[2];  ///< at the bottom, and the change to the top

  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION GeometryColumn(Tile const& tile, int cell, double s, double t, int from) {
    TROWEL_UNROLL
    for (int d = 0; d < 3; ++d) {
      TROWEL_UNROLL
      for (int k = 0; k < 2; ++k) {
        int const first = from + 8 * d + 4 * k;
        double const front_edge = tile(cell, first + 1) - tile(cell, first);
        double const back_edge = tile(cell, first + 3) - tile(cell, first + 2);
        double const front = tile(cell, first) + s * front_edge;
        along_x[k][d] = front_edge + t * (back_edge - front_edge);
        along_y[k][d] = tile(cell, first + 2) + s * back_edge - front;
        x[k][d] = front + t * along_y[k][d];
      }
      x[1][d] -= x[0][d];
      along_x[1][d] -= along_x[0][d];
      along_y[1][d] -= along_y[0][d];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Tensor<double, 3> tangents(double height) const {
    return {{along_x[0] + height * along_x[1], along_y[0] + height * along_y[1], x[1]}};
  }
};
}  // namespace trowel::fem::detail
