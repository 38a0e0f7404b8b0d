// The usual way to a Jacobian with Sacado: the element's residual on SFad over its unknowns, summed into the
// matrix with atomics. It gets constant extents, tabulated bases, and the places of its entries found
// beforehand.
#pragma once
#include <trowel/basis.hpp>
#include "diffusion.hpp"

#include <Sacado.hpp>

namespace trowel::bench {
/// A basis function and its reference gradient.
struct alignas(16) Slots {
  double values[4];
};

struct SacadoArrays {
  Span<int const> nodes, vertices;
  Span<double const> coordinates, weights, u;
  Span<Slots const> unknown_basis, geometry_basis;
  Span<unsigned char> places;
  fem::CrsMatrix::row_map_type offsets;
  fem::CrsMatrix::index_type columns;
  fem::CrsMatrix::values_type values;
};

template <int Nodes>
struct SacadoPlacesKernel {
  static constexpr char const* label = "sacado::places";
  SacadoArrays a;

  KOKKOS_FUNCTION void operator()(std::int64_t k) const {
    int const* const row = &a.columns(a.offsets(a.nodes(k / Nodes)));
    int place = 0;
    while (row[place] != a.nodes(k / Nodes / Nodes * Nodes + k % Nodes)) ++place;
    a.places(k) = static_cast<unsigned char>(place);
  }
};

// The 8 nodes of order 1 fit a GPU's registers; the 27 of order 2 do not.
#if TROWEL_DEVICE_PASS
#define TROWEL_UNROLL_NODES _Pragma("unroll (Nodes == 8 ? 8 : 1)")
#else
#define TROWEL_UNROLL_NODES TROWEL_UNROLL
#endif

/// A thread has a cell, which is faster than a vector lane for each derivative.
template <int Nodes>
struct SacadoJacobianKernel {
  static constexpr char const* label = "sacado::jacobian";
  using Fad = Sacado::Fad::SFad<double, Nodes>;
  SacadoArrays a;

  KOKKOS_FUNCTION void operator()(std::int64_t cell) const {
    double x[8][3];
    TROWEL_UNROLL
    for (int k = 0; k < 24; ++k) x[k / 3][k % 3] = a.coordinates(3 * a.vertices(8 * cell + k / 3) + k % 3);
    Fad u[Nodes], residual[Nodes];
    TROWEL_UNROLL_NODES
    for (int i = 0; i < Nodes; ++i) {
      u[i] = a.u(a.nodes(cell * Nodes + i));
      TROWEL_UNROLL
      for (int j = 0; j < Nodes; ++j) u[i].fastAccessDx(j) = i == j ? 1 : 0;
      residual[i] = 0;
    }
    for (int q = 0; q < Nodes; ++q) add_point(q, x, u, residual);
    TROWEL_UNROLL_NODES
    for (int i = 0; i < Nodes; ++i) {
      double* const row = &a.values(a.offsets(a.nodes(cell * Nodes + i)));
      unsigned char const* const places = &a.places((cell * Nodes + i) * Nodes);
      TROWEL_UNROLL
      for (int j = 0; j < Nodes; ++j) Kokkos::atomic_add(row + places[j], residual[i].fastAccessDx(j));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_point(int q, double const (&x)[8][3], Fad const (&u)[Nodes],
                                             Fad (&residual)[Nodes]) const {
    fem::Tensor<double, 3> tangents{};
    TROWEL_UNROLL
    for (int v = 0; v < 8; ++v) {
      Slots const shape = a.geometry_basis(q * 8 + v);
      TROWEL_UNROLL
      for (int k = 0; k < 9; ++k) tangents[k / 3][k % 3] += shape.values[1 + k / 3] * x[v][k % 3];
    }
    auto const normals = cofactors(tangents);
    double const determinant = dot(tangents[0], normals[0]), weight = a.weights(q) * math::abs(determinant);
    auto const m = (1 / determinant) * normals;

    Fad jet[4] = {0, 0, 0, 0}, gradient[3], factors[4];
    TROWEL_UNROLL_NODES
    for (int i = 0; i < Nodes; ++i) {
      Slots const shape = a.unknown_basis(q * Nodes + i);
      TROWEL_UNROLL
      for (int s = 0; s < 4; ++s) jet[s] += shape.values[s] * u[i];
    }
    TROWEL_UNROLL
    for (int d = 0; d < 3; ++d) gradient[d] = m[0][d] * jet[1] + m[1][d] * jet[2] + m[2][d] * jet[3];
    Fad const conductivity = weight * (1.0 + jet[0] * jet[0]);
    factors[0] = weight * (double{wind_x} * gradient[0] + double{wind_y} * gradient[1] +
                           double{wind_z} * gradient[2] - double{heating});
    TROWEL_UNROLL
    for (int s = 0; s < 3; ++s)
      factors[1 + s] = conductivity * (m[s][0] * gradient[0] + m[s][1] * gradient[1] + m[s][2] * gradient[2]);
    TROWEL_UNROLL_NODES
    for (int i = 0; i < Nodes; ++i) {
      Slots const shape = a.unknown_basis(q * Nodes + i);
      residual[i] += shape.values[0] * factors[0] + shape.values[1] * factors[1] +
                     shape.values[2] * factors[2] + shape.values[3] * factors[3];
    }
  }
};

struct SacadoZeroKernel {
  static constexpr char const* label = "sacado::zero";
  double* values;

  KOKKOS_FUNCTION void operator()(std::int64_t k) const { values[k] = 0; }
};

inline Span<Slots> slots_on_device(Queue const& queue, basis::Table const& table) {
  std::vector<Slots> slots;
  for (std::size_t k = 0; k < table.values.size(); ++k) {
    slots.push_back(
        {{table.values[k], table.gradients[3 * k], table.gradients[3 * k + 1], table.gradients[3 * k + 2]}});
  }
  return to_device(queue, "sacado::basis", slots);
}

template <int Order>
std::function<void()> sacado_assembly(Queue const& queue, BentCube<> const& problem,
                                      fem::CrsMatrix const& matrix) {
  constexpr int nodes = Order == 1 ? 8 : 27;
  using Kernel = SacadoJacobianKernel<nodes>;
  Mesh const& mesh = problem.space.mesh();
  std::int64_t const cells = mesh.cell_count();
  basis::CellRule const rule = basis::cell_rule(basis::Shape::hexahedron, 2 * Order + 1);
  SacadoArrays const arrays{
      problem.space.cell_nodes(0),
      to_device(queue, "sacado::vertices", mesh.cells()[0].nodes),
      problem.coordinates,
      to_device(queue, "sacado::weights", rule.weights),
      problem.u,
      slots_on_device(queue, basis::tabulate(basis::Shape::hexahedron, Order, rule.points)),
      slots_on_device(queue, basis::tabulate(CellType::hex8, rule.points)),
      allocate<unsigned char>(queue, "sacado::places", cells * nodes * nodes),
      matrix.graph.row_map,
      matrix.graph.entries,
      matrix.values};
  detail::launch(queue, cells * nodes * nodes, SacadoPlacesKernel<nodes>{arrays});
  return [=] {
    detail::launch(queue, arrays.values.size(), SacadoZeroKernel{arrays.values.data()});
    detail::launch(queue, cells, Kernel{arrays});
  };
}
}  // namespace trowel::bench
