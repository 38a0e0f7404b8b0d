// What the compiled classes hand to the kernels that depend on the equations.
#pragma once
#include <trowel/dg/detail/crew.hpp>
#include <trowel/dg/detail/face_nodes.hpp>
#include <trowel/dg/scheme.hpp>
#include <trowel/dg/tree.hpp>

namespace trowel::dg::detail {
inline constexpr int max_nodes = Scheme::max_degree + 1;

/// The one-dimensional operators of a scheme.
struct LineOperators {
  double nodes[max_nodes], weights[max_nodes], inverse_weights[max_nodes];
  /// Of the weak form, -w_j D_ji / w_i. Else 2 D_ij, whose diagonal is not read.
  double volume[max_nodes][max_nodes];
  double to_modes[max_nodes][max_nodes];
  // Errors are measured at the Gauss-Lobatto nodes of twice the degree.
  double fine_nodes[2 * max_nodes], fine_weights[2 * max_nodes], to_fine[2 * max_nodes][max_nodes];
};

/// The first state that was not physical: that of the earliest evaluation, and in it of the lowest element.
struct Fault {
  static constexpr unsigned long long none = ~0ULL;
  unsigned long long place = none;  ///< evaluation * Tree::max_elements + element
  double time = 0;
};

/// Records a Fault of one evaluation.
struct FaultRecorder {
  Fault* fault = nullptr;
  unsigned long long first_place = 0;
  double time = 0;

  KOKKOS_FUNCTION void operator()(int element) const {
    if (fault == nullptr) return;
    if (Kokkos::atomic_fetch_min(&fault->place, first_place + element) >= first_place) {
      Kokkos::atomic_exchange(&fault->time, time);
    }
  }
};

/// For `result = keep * result + scale * 2^level * r`, where r sums the terms of all directions.
struct ElementArguments {
  Scheme scheme;
  NodeSlots slots;
  LineOperators const* operators;
  double const* u;
  double const* alpha;  ///< null without shock capturing
  double* result;
  double keep = 0, scale = 1;
  // The rest is null for the volume terms alone.
  CellKey const* keys = nullptr;
  Neighbor const* neighbors = nullptr;
  double const *boundary_states = nullptr, *small_fluxes = nullptr, *large_fluxes = nullptr;
  FaultRecorder record_fault = {};
};

struct IndicatorArguments {
  Indicator indicator;
  double threshold;
  NodeSlots slots;
  LineOperators const* operators;
  double const* u;
  double* alpha;
};

struct MortarFluxArguments {
  Flux flux;
  int n, mortar_count;
  Mortar const* mortars;
  FaceStates states;
  double const* traces;
  double* fluxes;
};

/// A block is `pieces` elements or faces of one size that follow each other in `values`.
struct LimiterArguments {
  LineOperators const* operators;
  int n, piece_nodes, pieces, block_count;
  double* values;
  int const* first_pieces = nullptr;  ///< of each block; null if the blocks follow each other too
};

/// The nodes of a tree's elements.
struct Grid {
  Tree tree;
  LineOperators const* operators;
  int n, nodes;  ///< to a direction, and to an element

  KOKKOS_FUNCTION std::int64_t node_total() const { return std::int64_t{tree.element_count()} * nodes; }

  KOKKOS_FUNCTION Real3 position(int element, int node) const {
    Real3 x = tree.center(element);
    for (int axis = 0; axis < tree.dimension(); ++axis, node /= n) {
      x[axis] += tree.edge(element) / 2 * operators->nodes[node % n];
    }
    return x;
  }

  /// The element's volume over that of the reference element.
  KOKKOS_FUNCTION double jacobian(int element) const {
    double product = 1;
    for (int axis = 0; axis < tree.dimension(); ++axis) product *= tree.edge(element) / 2;
    return product;
  }

  /// The integral over an element of `value(node)`.
  template <class Value>
  KOKKOS_FUNCTION double integrate(int element, Value const& value) const {
    double sum = 0;
    for (int node = 0; node < nodes; ++node) {
      double weight = 1;
      for (int axis = 0, rest = node; axis < tree.dimension(); ++axis, rest /= n)
        weight *= operators->weights[rest % n];
      sum += weight * value(node);
    }
    return jacobian(element) * sum;
  }
};

template <int Count>
KOKKOS_FORCEINLINE_FUNCTION Values<Count> load(double const* array, std::int64_t node) {
  return gather<Count, double>([&](int) { return array + node * Count; });
}

template <int Count>
KOKKOS_FORCEINLINE_FUNCTION void store(Values<Count> const& values, double* array, std::int64_t node) {
  TROWEL_UNROLL
  for (int v = 0; v < Count; ++v) array[node * Count + v] = values[v];
}
}  // namespace trowel::dg::detail
