// From the results of a run's elements to the caller's arrays.
#pragma once
#include <fem/detail/assembler_state.hpp>

namespace trowel::fem::detail {
void set_to(Queue const& queue, double* values, std::size_t count, double value);

void gather_vector(Queue const& queue, Rows const& rows, Unknowns unknowns, double const* results,
                   double* vector);

void gather_matrix(Queue const& queue, AssemblerState const& state, Run const& run, double const* results,
                   double* values);

/// Copies a run's element matrices to their places among those of its block.
void copy_matrices(Queue const& queue, AssemblerState const& state, Run const& run, double const* results,
                   double* block_values);

/// Copies the owned rows of a run's element matrices, with 0 in those of fixed unknowns. Returns their
/// entries.
std::size_t copy_triplets(Queue const& queue, AssemblerState const& state, Run const& run,
                          double const* results, double* values);

inline constexpr int cells_per_sum = 64;

/// Sums the integrals of the owned ones among each `cells_per_sum` of a run's cells.
void sum_cells(Queue const& queue, AssemblerState const& state, Run const& run, double const* results,
               double* sums);

/// The place of `column` among the `length` that are `listed`, or `length`. It bisects, and reads the whole
/// row only if that is not sorted.
KOKKOS_FORCEINLINE_FUNCTION int find_column(int const* listed, int length, int column) {
  int place = 0;
  for (int span = length; span > 1; span -= span / 2)
    place += listed[place + span / 2] <= column ? span / 2 : 0;
  if (length > 0 && listed[place] == column) return place;
  for (place = 0; place < length && listed[place] != column;) ++place;
  return place;
}

/// The unknowns of a run's element matrices, whose rows are counted through all its elements.
struct ElementUnknowns {
  Elements elements;
  int const* nodes;
  int functions;
  Unknowns unknowns;

  ElementUnknowns(AssemblerState const& state, Block const& block, Elements const& listed)
      : elements(listed),
        nodes(block.unknown().nodes.data()),
        functions(block.unknown().basis.functions),
        unknowns(state.unknowns()) {}

  KOKKOS_FORCEINLINE_FUNCTION int width() const { return functions * unknowns.components; }
  KOKKOS_FORCEINLINE_FUNCTION int const* nodes_at(int place) const {
    return nodes + std::int64_t{elements[place]} * functions;
  }
  KOKKOS_FORCEINLINE_FUNCTION int unknown(int const* element_nodes, int k) const {
    if (unknowns.components == 1) return element_nodes[k];
    return unknowns(element_nodes[k / unknowns.components], k % unknowns.components);
  }
  KOKKOS_FORCEINLINE_FUNCTION int operator()(int place, int k) const { return unknown(nodes_at(place), k); }
};
}  // namespace trowel::fem::detail
