#pragma once
#include <trowel/core/csr_arrays.hpp>
#include <trowel/core/memory.hpp>
#include <trowel/fem/detail/convert.hpp>
#include <trowel/fem/space.hpp>

#include <KokkosSparse_CrsMatrix.hpp>

#include <limits>

namespace trowel::fem {
using CrsMatrix = KokkosSparse::CrsMatrix<double, int, Kokkos::Device<ExecutionSpace, MemorySpace>>;

/// For each owned unknown, itself and those that share a cell with it, ascending. Allocates, and waits for
/// `queue`.
CsrArrays make_graph(Queue const& queue, SpaceBase const& space);

/// A matrix on make_graph, whose values are not initialised. Its columns are the owned unknowns and then the
/// ghosts. Allocates, and waits for `queue`. \throws InvalidArgument if the number of entries does not fit
/// the matrix's offsets.
template <class Matrix = CrsMatrix>
Matrix make_matrix(Queue const& queue, SpaceBase const& space) {
  using Offsets = typename Matrix::row_map_type::non_const_type;
  CsrArrays const graph = make_graph(queue, space);
  std::size_t const entries = graph.entries.extent(0);
  if (entries > static_cast<std::size_t>(std::numeric_limits<typename Offsets::value_type>::max())) {
    throw InvalidArgument("trowel::fem::make_matrix: " + std::to_string(entries) +
                          " entries need a matrix type with 64-bit offsets");
  }
  Matrix const matrix(
      "trowel::fem::matrix", space.size(), space.size() + space.ghost_count(), entries,
      allocate_view<typename Matrix::values_type>(queue, "trowel::fem::values", entries),
      detail::converted<Offsets>(queue, "trowel::fem::offsets", graph.offsets),
      detail::converted<typename Matrix::index_type>(queue, "trowel::fem::columns", graph.entries));
  queue.fence("trowel::fem::make_matrix");
  return matrix;
}
}  // namespace trowel::fem
