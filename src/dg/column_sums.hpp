#pragma once
#include <trowel/dg/detail/namespace.hpp>
#include <trowel/distributed/communicator.hpp>

#include <vector>

namespace trowel::dg::detail {
/// The sums of the columns of a table whose rows are spread over the ranks. They are formed without rounding,
/// so they have the same bits however the rows are ordered and spread. Collective.
std::vector<double> column_sums(Communicator const& communicator, std::vector<double> const& table,
                                std::size_t columns);
}  // namespace trowel::dg::detail
