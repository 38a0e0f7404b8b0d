// The kernels of a discretisation that do not depend on its equations.
#pragma once
#include <trowel/dg/detail/arguments.hpp>

namespace trowel::dg::detail {
struct NodePositionsKernel {
  static constexpr char const* label = "trowel::dg::node_positions";
  Grid grid;
  Span<Real3> positions;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    positions(i) = grid.position(static_cast<int>(i / grid.nodes), static_cast<int>(i % grid.nodes));
  }
};

struct SmoothBlendingKernel {
  static constexpr char const* label = "trowel::dg::smooth_blending";
  Tree tree;
  int known;  ///< Factors from this one on are left out: they have yet to arrive.
  double const* alpha;
  double* smoothed;

  KOKKOS_FUNCTION void operator()(std::int64_t element) const {
    double value = alpha[element];
    tree.for_each_neighbor(static_cast<int>(element), [&](int other) {
      if (other < known) value = math::max(value, alpha[other] / 2);
    });
    smoothed[element] = value;
  }
};

/// Whether an element and the next ones are all the children of one cell.
struct StartsFamily {
  Leaves leaves;

  KOKKOS_FUNCTION bool operator()(std::int64_t element) const {
    MortonCurve const curve = leaves.curve;
    CellKey const cell = leaves.keys(element);
    int const last = curve.children() - 1;
    return element + last < leaves.own_count && curve.which_child(cell) == 0 &&
           leaves.keys(element + last) == curve.child(curve.parent(cell), last);
  }
};

struct AdvanceKernel {
  static constexpr char const* label = "trowel::dg::advance";
  double weight;
  double const* increment;
  double* u;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { u[i] += weight * increment[i]; }
};

struct LargestRateKernel {
  static constexpr char const* label = "trowel::dg::largest_rate";
  double const* rates;

  KOKKOS_FUNCTION void operator()(std::int64_t i, double& largest) const {
    largest = math::max(largest, rates[i]);
  }
};

/// For each element and variable.
struct IntegralsKernel {
  static constexpr char const* label = "trowel::dg::integrals";
  Grid grid;
  int variables;
  double const* u;
  double* integrals;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    std::int64_t const element = i / variables;
    double const* const values = u + element * grid.nodes * variables + i % variables;
    integrals[i] =
        grid.integrate(static_cast<int>(element), [&](int node) { return values[node * variables]; });
  }
};
}  // namespace trowel::dg::detail
