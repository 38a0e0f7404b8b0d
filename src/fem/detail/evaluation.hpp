// From a call's vectors to the results of a run's elements, by the kernels that suit them.
#pragma once
#include <fem/detail/assembler_state.hpp>

namespace trowel::fem::detail {
bool makes_matrices(Operation operation);
bool has_direction(Operation operation);
Mode mode_of(Operation operation);

/// Grows the workspace to what `call` needs for the runs of `plan`.
void reserve_workspace(Queue const& queue, AssemblerState& state, Call const& call, Plan const& plan);

/// Returns an element vector, an element matrix or an integral for each of the run's elements.
double const* evaluate_run(Queue const& queue, AssemblerState const& state, Call const& call, Run const& run);
}  // namespace trowel::fem::detail
