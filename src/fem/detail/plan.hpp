// The order of the elements, their runs, and the memory that these may take.
#pragma once
#include <fem/detail/assembler_state.hpp>

namespace trowel::fem::detail {
/// Sets the block's order, zones and owned slots.
void arrange(Queue const& queue, SpaceState const& space, Block& block);

/// Made on the first call. It depends on the blocks alone, and not on the auxiliary fields.
Plan const& plan_for(Queue const& queue, AssemblerState& state, bool is_matrix);

/// The bytes that a run's results and the records of its batches may take together.
std::size_t workspace_budget(AssemblerState const& state);

/// The bytes that the assembler holds once it has made every plan, without the places of a binding.
std::size_t planned_bytes(Queue const& queue, AssemblerState& state);

/// The bytes that it holds now, beside its plans, its workspace and its binding.
std::size_t table_bytes(AssemblerState const& state);
}  // namespace trowel::fem::detail
