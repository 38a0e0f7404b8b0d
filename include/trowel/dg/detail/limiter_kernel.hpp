#pragma once
#include <trowel/dg/detail/arguments.hpp>
#include <trowel/dg/detail/physics.hpp>

namespace trowel::dg::detail {
/// The scaling limiter of Zhang and Shu (2010), for any convex set of physical states: a block with a node
/// outside the set is drawn towards its mean, which keeps its integrals. Other blocks keep their bits.
template <class E>
struct LimiterKernel {
  static constexpr char const* label = "trowel::dg::keep_physical";
  /// A block goes this share of the rest of the way too. Its density and pressure are then at least this
  /// share of the mean's.
  static constexpr double margin = 0.01;
  static constexpr int bisections = 20;
  using Node = ValuesOf<E>;
  E equations;
  LimiterArguments in;

  KOKKOS_FUNCTION Node mean_of(double const* block) const {
    Node mean{};
    for (int node = 0; node < in.pieces * in.piece_nodes; ++node) {
      double weight = 1.0 / in.pieces;
      for (int step = 1; step < in.piece_nodes; step *= in.n)
        weight *= in.operators->weights[node / step % in.n] / 2;
      add_scaled(mean, weight, load<E::variables>(block, node));
    }
    return mean;
  }

  KOKKOS_FUNCTION static Node between(Node const& mean, Node node, double share) {
    for (int v = 0; v < E::variables; ++v) node[v] = mean[v] + share * (node[v] - mean[v]);
    return node;
  }

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    int const nodes = in.pieces * in.piece_nodes;
    std::int64_t const first_piece = in.first_pieces == nullptr ? i * in.pieces : in.first_pieces[i];
    double* const block = in.values + first_piece * in.piece_nodes * E::variables;
    int node = 0;
    while (node < nodes && is_physical(equations, load<E::variables>(block, node))) ++node;
    if (node == nodes) return;
    Node const mean = mean_of(block);
    // Then nothing helps, and the next stage records the fault.
    if (!is_physical(equations, mean)) return;

    double share = 1;
    for (; node < nodes; ++node) {
      Node const state = load<E::variables>(block, node);
      if (is_physical(equations, between(mean, state, share))) continue;
      double step = share / 2;
      share = 0;
      TROWEL_KEEP_ROLLED
      for (int k = 0; k < bisections; ++k, step /= 2) {
        if (is_physical(equations, between(mean, state, share + step))) share += step;
      }
    }
    for (node = 0; node < nodes; ++node) {
      store(between(mean, load<E::variables>(block, node), (1 - margin) * share), block, node);
    }
  }
};
}  // namespace trowel::dg::detail
