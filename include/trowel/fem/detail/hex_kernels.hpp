// Scalar fields of order 1 and 2 on 8-node hexahedra: restriction, basis, point function and back in one
// kernel, so that nothing at the quadrature points reaches memory.
#pragma once
#include <trowel/fem/detail/hex_tile.hpp>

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

  // A GPU thread has a column of points, or for a matrix one point and then one column of the matrix.
  static constexpr int cells = !on_gpu ? 8 : is_matrix ? (P == 2 ? 16 : 7) : (P == 2 ? 32 : 14);
  static constexpr int threads = cells * (is_matrix ? size : lines);
  static constexpr int resident_teams = is_matrix && P == 3 ? 2 : 4;
  static_assert(cells <= max_team_cells);

  // The tile's parts. The third holds the nodal values first, and the last steps reuse the second and the
  // third.
  static constexpr int corners = 0, partial = 24, terms = partial + fields * 2 * size;
  using CellTile = Tile<cells, terms + (is_matrix ? 16 : 3) * size>;

  TROWEL_INLINE_CALLEES KOKKOS_FUNCTION void operator()(Team const& team) const {
    typename CellTile::Stack stack;
    CellTile const tile(team, stack);
    int const first = team.league_rank() * cells;
    // The last team repeats the last cell, into the workspace's spare room.
    auto const element = [&](int cell) { return math::min(first + cell, batch.count - 1); };

    tile.template move<lines>([&](int cell, int line) { load(tile, cell, element(cell), line); });
    tile.template compute<lines>([&](int cell, int line) {
      TROWEL_UNROLL
      for (int f = 0; f < fields; ++f)
        interpolate_x<P>(tile, cell, line, terms + f * size, partial + f * 2 * size);
    });
    tile.barrier();

    if constexpr (is_matrix) {
      double* const matrices = batch.elements + std::int64_t{first} * size * size;
      tile.template compute<size>([&](int cell, int point) { linearize(tile, cell, element(cell), point); });
      tile.barrier();
      tile.template compute<size>([&](int cell, int j) { matrix_column(tile, cell, j, matrices + j); });
    } else {
      double* const vectors = batch.elements + std::int64_t{first} * size;
      tile.template compute<lines>(
          [&](int cell, int column) { point_column(tile, cell, element(cell), column); });
      tile.barrier();
      tile.template compute<lines>([&](int cell, int line) { integrate_y(tile, cell, line % P, line / P); });
      tile.barrier();
      tile.template compute<lines>([&](int cell, int line) { integrate_x(tile, cell, line); });
      tile.barrier();
      tile.template move<size>([&](int cell, int i) { vectors[cell * size + i] = tile(cell, terms + i); });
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
      int const node = batch.nodes[element * size + line * P + i];
      TROWEL_UNROLL
      for (int f = 0; f < fields; ++f) nodal[f][i] = (f == 0 ? batch.u : batch.direction)[node];
    }
    TROWEL_UNROLL
    for (int v = 0; v < vertices; ++v) {
      std::int64_t const node = batch.vertices[element * 8 + first_vertex + v];
      TROWEL_UNROLL
      for (int d = 0; d < 3; ++d) x[v][d] = batch.coordinates[3 * node + d];
    }
    TROWEL_UNROLL
    for (int k = 0; k < fields * P; ++k)
      tile(cell, terms + k / P * size + line * P + k % P) = nodal[k / P][k % P];
    if (line >= 8) return;
    TROWEL_UNROLL
    for (int k = 0; k < vertices * 3; ++k)
      tile(cell, corners + 8 * (k % 3) + first_vertex + k / 3) = x[k / 3][k % 3];
  }

  KOKKOS_FORCEINLINE_FUNCTION Jet<T, 3> evaluate(GeometryColumn const& geometry, int element, int column,
                                                 int qz, Jet<double, 3> const& u,
                                                 Jet<double, 3> const& direction) const {
    Point<T, 3> p;
    set_place(p, batch, element, qz * lines + column);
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
  KOKKOS_FORCEINLINE_FUNCTION void point_column(CellTile const& tile, int cell, int element,
                                                int column) const {
    int const qx = column % P, qy = column / P;
    GeometryColumn const geometry(tile, cell, Line::point(qx), Line::point(qy), corners);
    FieldColumn<P> u, direction;
    u.load(tile, cell, qx, qy, partial);
    if constexpr (fields == 2) direction.load(tile, cell, qx, qy, partial + 2 * size);
    Sum sums[3][P];
    TROWEL_UNROLL
    for (int qz = 0; qz < P; ++qz) {
      Jet<T, 3> const factors =
          evaluate(geometry, element, column, qz, u.template at<true>(qz), direction.template at<true>(qz));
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

  /// Leaves the 4 x 4 derivatives of a point's factors in the slots of u.
  KOKKOS_FORCEINLINE_FUNCTION void linearize(CellTile const& tile, int cell, int element, int point) const {
    int const qx = point % P, qy = point / P % P, qz = point / lines;
    GeometryColumn const geometry(tile, cell, Line::point(qx), Line::point(qy), corners);
    FieldColumn<P> u;
    u.load(tile, cell, qx, qy, partial);
    Jet<T, 3> const factors = evaluate(geometry, element, point % lines, qz, u.template at<false>(qz), {});
    TROWEL_UNROLL
    for (int k = 0; k < 16; ++k) tile(cell, terms + k * size + point) = wanted(factors[k / 4], k % 4);
  }

  /// The factors that a trial function with the slots `trial` gives at `point`, contracted along x.
  KOKKOS_FORCEINLINE_FUNCTION static void add_point(CellTile const& tile, int cell, int point,
                                                    Vector<double, 4> const& trial, Sum (&sums)[3][P]) {
    TROWEL_UNROLL
    for (int a = 0; a < 4; ++a) {
      Sum factor;
      TROWEL_UNROLL
      for (int b = 0; b < 4; ++b) factor.total += tile(cell, terms + (4 * a + b) * size + point) * trial[b];
      TROWEL_UNROLL
      for (int i = 0; i < P; ++i) {
        sums[a == 0 ? 0 : a - 1][i].add(a == 1 ? Line::slope(point % P, i) : Line::value(point % P, i),
                                        factor.total);
      }
    }
  }

  /// Column j of the element matrix is the residual's sum factorisation, applied to trial function j.
  KOKKOS_FORCEINLINE_FUNCTION void matrix_column(CellTile const& tile, int cell, int j,
                                                 double* column) const {
    double value[3][P], slope[3][P];
    TROWEL_UNROLL
    for (int k = 0; k < 3 * P; ++k) {
      int const node = k < P ? j % P : k < 2 * P ? j / P % P : j / lines;
      value[k / P][k % P] = Line::value(k % P, node);
      slope[k / P][k % P] = Line::slope(k % P, node);
    }
    // g++ vectorises scattered stores only where it does not know their distances.
    std::int64_t const width = on_gpu ? size : batch.records.points;
    Sums<P, lines> entries;
    TROWEL_UNROLL
    for (int qz = 0; qz < P; ++qz) {
      Sums<2, lines> plane;
      TROWEL_UNROLL
      for (int qy = 0; qy < P; ++qy) {
        double const across = value[1][qy] * value[2][qz];
        double const along_y = slope[1][qy] * value[2][qz], along_z = value[1][qy] * slope[2][qz];
        Sum line[3][P];
        TROWEL_UNROLL
        for (int qx = 0; qx < P; ++qx) {
          double const x = value[0][qx];
          add_point(tile, cell, qz * lines + qy * P + qx,
                    {{x * across, slope[0][qx] * across, x * along_y, x * along_z}}, line);
        }
        TROWEL_UNROLL
        for (int i = 0; i < lines; ++i) {
          plane.add(0, i, Line::value(qy, i / P), line[0][i % P].total);
          plane.add(0, i, Line::slope(qy, i / P), line[1][i % P].total);
          plane.add(1, i, Line::value(qy, i / P), line[2][i % P].total);
        }
      }
      TROWEL_UNROLL
      for (int k = 0; k < P; ++k) {
        TROWEL_UNROLL
        for (int i = 0; i < lines; ++i) {
          entries.add(k, i, Line::value(qz, k), plane(0, i));
          entries.add(k, i, Line::slope(qz, k), plane(1, i));
        }
      }
    }
    TROWEL_UNROLL
    for (int k = 0; k < P; ++k) {
      TROWEL_UNROLL
      for (int i = 0; i < lines; ++i) column[(cell * size + k * lines + i) * width] = entries(k, i);
    }
  }
};

template <class Kernel>
void launch_hex_kernel(Queue const& queue, Kernel const& kernel) {
  launch_teams<Kernel::threads, Kernel::resident_teams>(
      queue,
      {ceil_div(kernel.batch.count, Kernel::cells), Kernel::threads, 1, Kernel::CellTile::scratch_bytes},
      kernel);
}

template <Mode M, class Physics>
void launch_hexahedra(Queue const& queue, void const* function, Batch const& batch) {
  auto const& physics = *static_cast<Physics const*>(function);
  if (batch.order == 1) {
    launch_hex_kernel(queue, HexKernel<M, Physics, 2>{physics, batch});
  } else {
    launch_hex_kernel(queue, HexKernel<M, Physics, 3>{physics, batch});
  }
}
}  // namespace trowel::fem::detail
