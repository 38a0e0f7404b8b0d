// The inputs of the residual of -div((1 + u²) grad u) + wind · grad u, from a mesh's own basis functions.
//
// u is linear in space, so the source is one constant, and the residual's values must sum to that constant
// times the mesh's measure. The derivatives are those in the values of u at a cell's nodes.
#pragma once
#include <trowel/ad.hpp>
#include <trowel/basis.hpp>
#include <trowel/core.hpp>
#include <trowel/mesh.hpp>

#include <algorithm>

namespace trowel::tour {
/// Lengths are measured in the largest side of the mesh, so that the terms have like sizes on any mesh.
struct LinearState {
  Real3 origin, gradient, wind;

  explicit LinearState(Mesh const& mesh) {
    BoundingBox const box = bounding_box(mesh);
    origin = {box.lower[0], box.lower[1], box.lower[2]};
    double const length =
        std::max({box.upper[0] - origin.x, box.upper[1] - origin.y, box.upper[2] - origin.z});
    gradient = Real3{1, 0.5, mesh.dimension() == 3 ? -0.75 : 0} / length;
    wind = Real3{1, 0.5, 0.25} / length;
  }

  double source() const { return dot(wind, gradient); }
};

/// The cells of one type, and their basis at the points of a quadrature rule.
struct DeviceBlock {
  int dimension, functions, points;
  Span<double const> coordinates, weights, values, gradients;
  Span<int const> nodes;

  DeviceBlock(Queue const& queue, ElementBlock const& block, Span<double const> node_coordinates)
      : coordinates(node_coordinates), nodes(to_device(queue, "trowel::tour::nodes", block.nodes)) {
    basis::ReferenceCell const& cell = basis::reference_cell(block.type);
    basis::CellRule const rule = basis::cell_rule(cell.shape, 2 * cell.order);
    basis::Table const table = basis::tabulate(block.type, rule.points);
    dimension = table.dimension, functions = table.functions, points = table.points;
    weights = to_device(queue, "trowel::tour::weights", rule.weights);
    values = to_device(queue, "trowel::tour::basis_values", table.values);
    gradients = to_device(queue, "trowel::tour::basis_gradients", table.gradients);
  }

  KOKKOS_FUNCTION Real3 position(std::int64_t cell, int function) const {
    return vector_at(coordinates, nodes(cell * functions + function));
  }
  KOKKOS_FUNCTION double value(int point, int function) const { return values(point * functions + function); }
  KOKKOS_FUNCTION Real3 reference_gradient(int point, int function) const {
    return vector_at(gradients, point * functions + function);
  }

  KOKKOS_FUNCTION Real3 vector_at(Span<double const> const& vectors, std::int64_t i) const {
    return {vectors(i * dimension), vectors(i * dimension + 1),
            dimension == 3 ? vectors(i * dimension + 2) : 0};
  }
};

/// The arrays of a set of cells. As a kernel, it computes the inputs of the cells `first + i * step`.
struct Workset {
  DeviceBlock block;
  LinearState state;
  DualArray<double, 3> flux, wbs;
  DualArray<double, 4> wgb;
  DualArray<double, 2> src, residual;
  std::int64_t first = 0, step = 1;

  Workset(Queue const& queue, DeviceBlock const& b, LinearState const& linear, int cells)
      : block(b),
        state(linear),
        flux(queue, "trowel::tour::flux", {cells, b.points, b.dimension}, b.functions),
        wbs(queue, "trowel::tour::wbs", {cells, b.functions, b.points}, 0),
        wgb(queue, "trowel::tour::wgb", {cells, b.functions, b.points, b.dimension}, 0),
        src(queue, "trowel::tour::src", {cells, b.points}, b.functions),
        residual(queue, "trowel::tour::residual", {cells, b.functions}, b.functions) {}

  static double bytes_per_cell(DeviceBlock const& b) {
    int const inputs = b.points * (b.dimension + 1);
    return 8.0 * ((inputs + b.functions) * (b.functions + 1) + inputs * b.functions);
  }

  void compute_inputs(Queue const& queue) const {
    Kokkos::parallel_for("trowel::tour::residual_inputs", Kokkos::RangePolicy<>(queue.space(), 0, src.size()),
                         *this);
  }

  KOKKOS_FUNCTION void operator()(int cell_and_point) const {
    int const c = cell_and_point / block.points, q = cell_and_point % block.points;
    std::int64_t const cell = first + c * step;

    // Positions count from the first node, which keeps their digits on a mesh far from the origin.
    Real3 const anchor = block.position(cell, 0);
    Real3 tangents[3] = {{}, {}, {0, 0, block.dimension == 2 ? 1.0 : 0.0}};
    double u = dot(state.gradient, anchor - state.origin);
    Real3 reference_grad_u;
    for (int b = 0; b < block.functions; ++b) {
      Real3 const x = block.position(cell, b) - anchor, gradient = block.reference_gradient(q, b);
      for (int axis = 0; axis < 3; ++axis) tangents[axis] += gradient[axis] * x;
      u += dot(state.gradient, x) * block.value(q, b);
      reference_grad_u += dot(state.gradient, x) * gradient;
    }
    double const jacobian = dot(tangents[0], cross(tangents[1], tangents[2]));
    auto const to_physical = [&](Real3 const& g) {
      return (g.x * cross(tangents[1], tangents[2]) + g.y * cross(tangents[2], tangents[0]) +
              g.z * cross(tangents[0], tangents[1])) /
             jacobian;
    };

    double const weight = block.weights(q) * math::abs(jacobian);
    Real3 const grad_u = to_physical(reference_grad_u);
    for (int b = 0; b < block.functions; ++b) {
      Real3 const gradient = to_physical(block.reference_gradient(q, b));
      wbs.value(c, b, q) = weight * block.value(q, b);
      for (int d = 0; d < block.dimension; ++d) wgb.value(c, b, q, d) = weight * gradient[d];

      // The physics, differentiated in the value of u at node b.
      Dual<double, 1> const seeded_u = seeded(u, block.value(q, b));
      Dual<double, 1> source = 0;
      for (int d = 0; d < block.dimension; ++d) {
        Dual<double, 1> const slope = seeded(grad_u[d], gradient[d]),
                              component = (1 + seeded_u * seeded_u) * slope;
        source += state.wind[d] * slope;
        flux.value(c, q, d) = component.value();
        flux.derivatives(c, q, d)[b] = component.derivative(0);
      }
      src.value(c, q) = source.value();
      src.derivatives(c, q)[b] = source.derivative(0);
    }
  }

  KOKKOS_FUNCTION static Dual<double, 1> seeded(double value, double derivative) {
    Dual<double, 1> x = value;
    x.derivative(0) = derivative;
    return x;
  }
};
}  // namespace trowel::tour
