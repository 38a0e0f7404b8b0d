// Scalar fields of order 1 and 2 on 8-node hexahedra: restriction, basis, point function and back in one
// kernel, so that nothing at the quadrature points reaches memory.
#pragma once
#include <trowel/fem/detail/hex_matrix.hpp>

namespace trowel::fem::detail {
template <Mode M, class Physics, int P>
struct HexKernel {
  static constexpr char const* label = "trowel::fem::hexahedra";
  Physics physics;
  Batch batch;

  using Line = GaussLine<P>;
  using T = ScalarFor<M, 4>;
  static constexpr bool is_matrix = M == Mode::linear;
  static constexpr int lines = P * P, size = P * P * P, fields = M == Mode::directional ? 2 : 1;

  // A GPU thread has a column of points, and for a matrix then a pair of nodes along one axis.
  static constexpr int cells = !on_gpu ? pack_size : is_matrix ? (P == 2 ? 16 : 7) : (P == 2 ? 32 : 14);
  static constexpr int threads = cells * lines, resident_teams = is_matrix && P == 2 ? 7 : 4;
  static_assert(cells <= max_team_cells);

  // The tile's parts. The third holds the nodal values first, and the last steps of a vector reuse the second
  // and the third. Lanes and threads would store their entries of a matrix far apart, so these pass through
  // the fourth on a CPU, and through the third on a GPU.
  static constexpr int corners = 0, partial = 24, terms = partial + fields * 2 * size;
  static constexpr int entries = terms + (is_matrix ? 16 : 3) * size;
  using CellTile = Tile<cells, entries + (is_matrix && !on_gpu ? size * size : 0)>;

  TROWEL_INLINE_CALLEES KOKKOS_FUNCTION void operator()(Team const& team) const {
    typename CellTile::Stack stack;
    CellTile const tile(team, stack);
    int const first = team.league_rank() * cells;
    TeamElements const elements(batch.elements, first);

    tile.template move<lines>([&](int cell, int line) { load(tile, cell, elements[cell], line); });
    tile.template compute<lines>([&](int cell, int line) {
      TROWEL_UNROLL
      for (int f = 0; f < fields; ++f)
        interpolate_x<P>(tile, cell, line, terms + f * size, partial + f * 2 * size);
    });
    tile.barrier();

    if constexpr (is_matrix) {
      tile.template compute<lines>(
          [&](int cell, int column) { linearize_column(tile, cell, elements, column); });
      tile.barrier();
      write_matrices(tile, batch.results + std::int64_t{first} * size * size);
    } else {
      tile.template compute<lines>([&](int cell, int column) { point_column(tile, cell, elements, column); });
      tile.barrier();
      tile.template compute<lines>([&](int cell, int line) { integrate_y(tile, cell, line % P, line / P); });
      tile.barrier();
      tile.template compute<lines>([&](int cell, int line) { integrate_x(tile, cell, line); });
      tile.barrier();
      tile.template write<size>(terms, batch.results + std::int64_t{first} * size);
    }
  }

  /// Reads all before it writes, so that the loads overlap.
  KOKKOS_FORCEINLINE_FUNCTION void load(CellTile const& tile, int cell, std::int64_t element,
                                        int line) const {
    constexpr int vertices = P == 2 ? 2 : 1;
    int const first_vertex = math::min(line * vertices, 7);
    double nodal[fields][P], x[vertices][3];
    TROWEL_UNROLL
    for (int i = 0; i < P; ++i) {
      int const node = batch.u.nodes[element * size + line * P + i];
      TROWEL_UNROLL
      for (int f = 0; f < fields; ++f) nodal[f][i] = (f == 0 ? batch.u.values : batch.direction)[node];
    }
    TROWEL_UNROLL
    for (int v = 0; v < vertices; ++v) {
      std::int64_t const node = batch.geometry.nodes[element * 8 + first_vertex + v];
      TROWEL_UNROLL
      for (int d = 0; d < 3; ++d) x[v][d] = batch.geometry.values.owned[3 * node + d];
    }
    TROWEL_UNROLL
    for (int k = 0; k < fields * P; ++k)
      tile(cell, terms + k / P * size + line * P + k % P) = nodal[k / P][k % P];
    if (line >= 8) return;
    TROWEL_UNROLL
    for (int k = 0; k < vertices * 3; ++k)
      tile(cell, corners + 8 * (k % 3) + first_vertex + k / 3) = x[k / 3][k % 3];
  }

  TROWEL_INLINE_CALLEES KOKKOS_FORCEINLINE_FUNCTION Jet<T, 3> evaluate(
      GeometryColumn const& geometry, TeamElements const& elements, int cell, int column, int qz,
      Jet<double, 3> const& u, Jet<double, 3> const& direction) const {
    Point<T, 3> p;
    set_place(p, batch, elements.place(cell), elements[cell], qz * lines + column);
    p.sources.seeded_parameter = -1;
    p.x = geometry.x[0] + Line::point(qz) * geometry.x[1];
    set_geometry(p, geometry.tangents(Line::point(qz)),
                 Line::weight(column % P) * Line::weight(column / P) * Line::weight(qz));
    set_unknown<M>(p, 0, u, direction, true);
    // The point function sees the reference cube [-1, 1]^3.
    Point<T, 3> seen = p;
    seen.inverse_jacobian = 2 * p.inverse_jacobian;
    return pull_back(p, physics(static_cast<Point<T, 3> const&>(seen)), 0);
  }

  /// Evaluates a column of points, and contracts its terms along z.
  KOKKOS_FORCEINLINE_FUNCTION void point_column(CellTile const& tile, int cell, TeamElements const& elements,
                                                int column) const {
    int const qx = column % P, qy = column / P;
    GeometryColumn const geometry(tile, cell, Line::point(qx), Line::point(qy), corners);
    FieldColumn<P> u, direction;
    u.load(tile, cell, qx, qy, partial);
    if constexpr (fields == 2) direction.load(tile, cell, qx, qy, partial + 2 * size);
    Sum sums[3][P];
    TROWEL_UNROLL
    for (int qz = 0; qz < P; ++qz) {
      Jet<T, 3> const factors = evaluate(geometry, elements, cell, column, qz, u.at(qz), direction.at(qz));
      TROWEL_UNROLL
      for (int k = 0; k < P; ++k) {
        sums[0][k].add(Line::value(qz, k), wanted(factors.value));
        sums[1][k].add(Line::value(qz, k), wanted(factors.slope[0]));
        sums[2][k].add(Line::value(qz, k), wanted(factors.slope[1]));
        sums[0][k].add(Line::slope(qz, k), wanted(factors.slope[2]));
      }
    }
    TROWEL_UNROLL
    for (int k = 0; k < 3 * P; ++k) tile(cell, terms + k * lines + column) = sums[k / P][k % P].total;
  }

  KOKKOS_FORCEINLINE_FUNCTION static void integrate_y(CellTile const& tile, int cell, int qx, int k) {
    Sum value[P], along_x[P];
    TROWEL_UNROLL
    for (int qy = 0; qy < P; ++qy) {
      int const at = terms + k * lines + qy * P + qx;
      TROWEL_UNROLL
      for (int j = 0; j < P; ++j) {
        value[j].add(Line::value(qy, j), tile(cell, at));
        along_x[j].add(Line::value(qy, j), tile(cell, at + size));
        value[j].add(Line::slope(qy, j), tile(cell, at + 2 * size));
      }
    }
    TROWEL_UNROLL
    for (int j = 0; j < P; ++j) {
      tile(cell, partial + k * lines + j * P + qx) = value[j].total;
      tile(cell, partial + size + k * lines + j * P + qx) = along_x[j].total;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void integrate_x(CellTile const& tile, int cell, int line) {
    Sum sums[P];
    TROWEL_UNROLL
    for (int k = 0; k < P * P; ++k) {
      int const qx = k / P, i = k % P;
      sums[i].add(Line::value(qx, i), tile(cell, partial + line * P + qx));
      sums[i].add(Line::slope(qx, i), tile(cell, partial + size + line * P + qx));
    }
    TROWEL_UNROLL
    for (int i = 0; i < P; ++i) tile(cell, terms + line * P + i) = sums[i].total;
  }

  /// Leaves the 4 x 4 derivatives of each point's factors in the slots of u.
  KOKKOS_FORCEINLINE_FUNCTION void linearize_column(CellTile const& tile, int cell,
                                                    TeamElements const& elements, int column) const {
    int const qx = column % P, qy = column / P;
    GeometryColumn const geometry(tile, cell, Line::point(qx), Line::point(qy), corners);
    FieldColumn<P> u;
    u.load(tile, cell, qx, qy, partial);
    TROWEL_UNROLL
    for (int qz = 0; qz < P; ++qz) {
      Jet<T, 3> const factors = evaluate(geometry, elements, cell, column, qz, u.at(qz), {});
      TROWEL_UNROLL
      for (int k = 0; k < 16; ++k)
        tile(cell, terms + k * size + qz * lines + column) = wanted(factors[k / 4], k % 4);
    }
  }

  using Pair = NodePair<P>;
  using Planes = Sums<9, lines>;

  KOKKOS_FORCEINLINE_FUNCTION static void sum_planes(CellTile const& tile, int cell, Pair const& y,
                                                     Planes& planes) {
    sum_along_y(
        y, [&](int a, int b, int point) { return tile(cell, terms + (4 * a + b) * size + point); }, planes);
  }

  /// Leaves the rows of `Count` layers of nodes in the tile, from the index `to` on.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION static void sum_layers(CellTile const& tile, int cell, Pair const& y,
                                                     Planes& planes, int first, int to) {
    TROWEL_UNROLL
    for (int k = 0; k < Count; ++k) {
      sum_layer(y, first + k, planes,
                [&](int index, double entry) { tile(cell, to + index - first * lines * size) = entry; });
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void write_matrices(CellTile const& tile, double* matrices) {
    if constexpr (on_gpu) {
      // As many layers as fit in the place of the terms, once each thread has its own planes.
      constexpr int layers = P == 2 ? 2 : 1;
      Planes planes;
      tile.template compute<lines, Pair>([&](int cell, Pair const& y) { sum_planes(tile, cell, y, planes); });
      TROWEL_UNROLL
      for (int first = 0; first < P; first += layers) {
        tile.barrier();
        tile.template compute<lines, Pair>(
            [&](int cell, Pair const& y) { sum_layers<layers>(tile, cell, y, planes, first, terms); });
        tile.barrier();
        tile.template write_part<layers * lines * size, size * size>(terms, matrices + first * lines * size);
      }
    } else {
      tile.template compute<lines, Pair>([&](int cell, Pair const& y) {
        Planes planes;
        sum_planes(tile, cell, y, planes);
        sum_layers<P>(tile, cell, y, planes, 0, entries);
      });
      tile.template write<size * size>(entries, matrices);
    }
  }
};

template <class Kernel>
void launch_hex_kernel(Queue const& queue, Kernel const& kernel) {
  launch_teams<Kernel::threads, Kernel::resident_teams>(queue,
                                                        {ceil_div(kernel.batch.elements.count, Kernel::cells),
                                                         Kernel::threads, 1, Kernel::CellTile::scratch_bytes},
                                                        kernel);
}

template <Mode M, class Physics>
void launch_hexahedra(Queue const& queue, void const* function, Batch const& batch) {
  auto const& physics = *static_cast<Physics const*>(function);
  if (batch.u.basis.functions == 8) {
    launch_hex_kernel(queue, HexKernel<M, Physics, 2>{physics, batch});
  } else {
    launch_hex_kernel(queue, HexKernel<M, Physics, 3>{physics, batch});
  }
}
}  // namespace trowel::fem::detail
