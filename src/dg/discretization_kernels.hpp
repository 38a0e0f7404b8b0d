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
