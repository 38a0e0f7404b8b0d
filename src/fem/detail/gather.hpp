// From the element vectors and matrices of a batch to the caller's arrays.
#pragma once
#include <fem/detail/assembler_state.hpp>

namespace trowel::fem::detail {
void set_to(Queue const& queue, double* values, std::size_t count, double value);

void gather_vector(Queue const& queue, Rows const& rows, Unknowns unknowns, double const* elements,
                   double* result);

void gather_matrix(Queue const& queue, AssemblerState const& state, Plan::Run const& run,
                   double const* elements, double* values);

/// Copies a batch's element matrices; with `skips_fixed`, the rows of fixed unknowns become 0.
void copy_matrices(Queue const& queue, AssemblerState const& state, Plan::Run const& run, bool skips_fixed,
                   double const* elements, double* values);

inline constexpr int cells_per_sum = 16;

/// Sums the first plane of the terms over each `cells_per_sum` of `count` cells.
void sum_terms(Queue const& queue, Records const& records, int count, double* sums);

/// The places of a block's entries in the graph of `binding`. \throws InvalidArgument if one is missing.
Span<unsigned char> find_places(Queue const& queue, AssemblerState const& state, Block const& block,
                                Binding const& binding);
}  // namespace trowel::fem::detail
