// The tile of the dense kernel, and arithmetic on its Packs. None is copied whole, since a compiler may do
// that in narrower vectors than those that read it next, which stalls them.
#pragma once
#include <trowel/fem/detail/evaluate.hpp>

namespace trowel::fem::detail {
/// How a batch is spread over teams, and the parts of a cell's tile.
struct DenseShape {
  static constexpr int most_threads = 128;

  int cells;           ///< of a team
  int trials, shares;  ///< a thread has one trial component, and one share of the test functions
  int u, direction, results, result_count;  ///< the coordinates are first
  int stride;  ///< odd, so that the same value of neighbouring cells is in other banks

  explicit DenseShape(Batch const& batch);

  trowel::detail::TeamShape teams(int count) const {
    return {ceil_div(count, cells), cells * trials * shares, 1, on_gpu ? sizeof(Pack) * cells * stride : 0};
  }

  KOKKOS_FORCEINLINE_FUNCTION double& at(Pack* tiles, int cell, int index) const {
    return on_gpu ? tiles[cell * stride + index].lanes[0] : tiles[index].lanes[cell];
  }
};

/// Spreads `body(i, j)` over a team, with neighbouring j in neighbouring threads.
template <class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_pairs(Team const& team, int outer, int inner, Body const& body) {
  if constexpr (on_gpu) {
    auto const width = static_cast<unsigned>(inner);
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, outer * inner),
                         [&](unsigned k) { body(k / width, k % width); });
  } else {
    for (int i = 0; i < outer; ++i) {
      for (int j = 0; j < inner; ++j) body(i, j);
    }
  }
}

KOKKOS_FORCEINLINE_FUNCTION void set_zero(Pack& pack) {
  TROWEL_EIGHT_LANES
  for (int lane = 0; lane < pack_size; ++lane) pack.lanes[lane] = 0;
}

KOKKOS_FORCEINLINE_FUNCTION void multiply(Pack& pack, Pack const& factor) {
  TROWEL_EIGHT_LANES
  for (int lane = 0; lane < pack_size; ++lane) pack.lanes[lane] *= factor.lanes[lane];
}

/// Adds each of `Count` slots of a basis function times its Pack of `factors`.
template <int Count>
KOKKOS_FORCEINLINE_FUNCTION void add_products(Pack& sum, Slots const& slots, Pack const* factors) {
  TROWEL_EIGHT_LANES
  for (int lane = 0; lane < pack_size; ++lane) {
    double total = sum.lanes[lane];
    TROWEL_UNROLL
    for (int k = 0; k < Count; ++k) total += slots.values[k] * factors[k].lanes[lane];
    sum.lanes[lane] = total;
  }
}

/// The `Count` components of a field at one point of a pack of cells.
template <int Count, int Dim>
struct PackJets {
  static constexpr int slots = 1 + Dim;
  Pack packs[Count][slots];

  KOKKOS_FORCEINLINE_FUNCTION void clear() {
    TROWEL_UNROLL
    for (int k = 0; k < Count * slots; ++k) set_zero(packs[k / slots][k % slots]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void interpolate(BasisTables const& basis, int point, Pack const* nodal) {
    clear();
    for (int i = 0; i < basis.functions; ++i) {
      Slots const factors = basis.at(point, i);
      TROWEL_UNROLL
      for (int k = 0; k < Count * slots; ++k)
        add_scaled(packs[k / slots][k % slots], factors.values[k % slots], nodal[i * Count + k / slots]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Jet<double, Dim> at(int c, int lane) const {
    Jet<double, Dim> jet;
    jet.value = packs[c][0].lanes[lane];
    TROWEL_UNROLL
    for (int a = 0; a < Dim; ++a) jet.slope[a] = packs[c][1 + a].lanes[lane];
    return jet;
  }
};
}  // namespace trowel::fem::detail
