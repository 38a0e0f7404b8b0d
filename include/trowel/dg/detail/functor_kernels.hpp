// The kernels that call a user's formula, source or boundary condition. They are small, and apart from those
// of the equations, so that a new functor compiles quickly.
#pragma once
#include <trowel/dg/arrays.hpp>
#include <trowel/dg/detail/arguments.hpp>
#include <trowel/dg/detail/face_nodes.hpp>

namespace trowel::dg::detail {
template <int Variables, class Formula>
struct SampleKernel {
  static constexpr char const* label = "trowel::dg::sample";
  Formula formula;
  Grid grid;
  double time;
  double* u;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    int const element = static_cast<int>(i / grid.nodes), node = static_cast<int>(i % grid.nodes);
    Real3 x = grid.position(element, node);
    if (grid.tree.dimension() == 1 && (node == 0 || node == grid.n - 1)) {
      x.x = ::nextafter(x.x, grid.tree.center(element).x);
    }
    store<Variables>(formula(x, time), u, i);
  }
};

template <int Variables, class Source>
struct SourceKernel {
  static constexpr char const* label = "trowel::dg::source";
  Source source;
  Grid grid;
  double time, scale;
  double const* u;
  double* result;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    Real3 const x = grid.position(static_cast<int>(i / grid.nodes), static_cast<int>(i % grid.nodes));
    Values<Variables> sum = load<Variables>(result, i);
    add_scaled<Variables, double>(sum, scale, source(load<Variables>(u, i), x, time));
    store(sum, result, i);
  }
};

/// The outer states of the boundary faces that lie on `sides` of the domain.
template <int Variables, class Condition>
struct BoundaryKernel {
  static constexpr char const* label = "trowel::dg::boundary";
  Condition condition;
  Grid grid;
  unsigned sides;
  double time;
  double const* u;
  double* outer;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    int const face_nodes = grid.nodes / grid.n, face_node = static_cast<int>(i % face_nodes);
    auto const [element, face] = grid.tree.boundaries()(i / face_nodes);
    if ((sides >> face & 1) == 0) return;
    int const node = FaceNodes(face, grid.n)(face_node % grid.n, face_node / grid.n);
    auto const inner = load<Variables>(u, std::int64_t{element} * grid.nodes + node);
    store<Variables>(condition(inner, grid.position(element, node), time, face), outer, i);
  }
};

/// For each element, the integrals of the squared errors and then the largest errors.
template <int Variables, class Formula>
struct ErrorKernel {
  static constexpr char const* label = "trowel::dg::error";
  Formula formula;
  Grid grid;
  double time;
  double const* u;
  double* errors;

  /// Row `fine` of the interpolation along `axis`, which beyond the dimension has the single entry 1.
  KOKKOS_FUNCTION double to_fine(int axis, int fine, int node) const {
    return axis < grid.tree.dimension() ? grid.operators->to_fine[fine][node] : 1;
  }

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    int const element = static_cast<int>(i), dimension = grid.tree.dimension(), n = grid.n, fine = 2 * n - 1;
    Real3 const center = grid.tree.center(element);
    Values<Variables> squares{}, largest{};
    for (int fine_line = 0; fine_line < node_count(dimension - 1, fine - 1); ++fine_line) {
      int place[3] = {0, fine_line % fine, fine_line / fine};
      Values<Variables> line[max_nodes] = {};
      for (int row = 0; row < grid.nodes / n; ++row) {
        double const weight = to_fine(1, place[1], row % n) * to_fine(2, place[2], row / n);
        for (int k = 0; k < n; ++k)
          add_scaled(line[k], weight, load<Variables>(u, i * grid.nodes + row * n + k));
      }
      for (; place[0] < fine; ++place[0]) {
        Real3 x = center;
        double weight = grid.jacobian(element);
        for (int axis = 0; axis < dimension; ++axis) {
          x[axis] += grid.tree.edge(element) / 2 * grid.operators->fine_nodes[place[axis]];
          weight *= grid.operators->fine_weights[place[axis]];
        }
        Values<Variables> error = formula(x, time);
        for (int k = 0; k < n; ++k) add_scaled(error, -to_fine(0, place[0], k), line[k]);
        for (int v = 0; v < Variables; ++v) {
          squares[v] += weight * error[v] * error[v];
          largest[v] = math::max(largest[v], math::abs(error[v]));
        }
      }
    }
    store(squares, errors, 2 * i);
    store(largest, errors, 2 * i + 1);
  }
};
}  // namespace trowel::dg::detail
