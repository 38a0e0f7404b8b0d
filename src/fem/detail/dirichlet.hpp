#pragma once
#include <fem/detail/assembler_state.hpp>

namespace trowel::fem::detail {
/// Makes `dirichlet` the fixed unknowns and their values.
void fix_unknowns(Queue const& queue, AssemblerState& state, std::map<int, double> dirichlet);

/// Gives the fixed unknowns' rows of an assembled result their final values.
void finish_fixed_rows(Queue const& queue, AssemblerState const& state, Call const& call);
}  // namespace trowel::fem::detail
