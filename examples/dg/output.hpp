#pragma once
#include <dg/case.hpp>
#include <trowel/dg/discretization_base.hpp>

namespace trowel::dg_program {
/// Writes a VTU or PVTU file whose cells join neighbouring nodes of an element. The points carry the
/// variables and a gas's pressure; the cells carry their element's number, level and blending factor.
void write_solution(Queue const& queue, std::string const& path, Case const& problem,
                    dg::DiscretizationBase& method, dg::ConstState const& u);
}  // namespace trowel::dg_program
