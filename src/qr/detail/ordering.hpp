// Fill-reducing orders of a matrix's columns. Each lists the columns in the order of elimination.
#pragma once
#include <qr/detail/matrix.hpp>

namespace trowel::detail::qr {
/// A pattern, both by rows and by columns.
struct Pattern {
  HostMatrix by_row, by_column;
};

std::vector<int> colamd_order(Pattern const& pattern);

/// The steps that column_graph() takes, which bound its entries.
double column_graph_cost(Pattern const& pattern);

/// The graph of AᵀA. Dense rows are left out: they join their columns whatever the order.
HostMatrix column_graph(Pattern const& pattern);

std::vector<int> amd_order(HostMatrix const& graph);
std::vector<int> metis_order(HostMatrix const& graph);
}  // namespace trowel::detail::qr
