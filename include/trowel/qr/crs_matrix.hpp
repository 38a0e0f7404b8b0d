#pragma once
#include <trowel/qr/detail/transfer.hpp>

#include <KokkosSparse_CrsMatrix.hpp>

namespace trowel {
using CrsMatrix = KokkosSparse::CrsMatrix<double, int, Kokkos::Device<ExecutionSpace, MemorySpace>>;

/// A `KokkosSparse::CrsMatrix` in the queue's memory, from compressed rows on the host. Waits for `queue`.
/// \throws InvalidArgument if the arrays are not the rows of a matrix with `cols` columns, or the offset type
/// cannot count their entries.
template <class Matrix = CrsMatrix>
Matrix make_crs_matrix(Queue const& queue, int cols, std::vector<std::int64_t> const& offsets,
                       std::vector<int> const& columns, std::vector<double> const& values) {
  using detail::qr::device_array;
  detail::qr::check_crs_arrays(cols, offsets, columns, values.size());
  if (sizeof(typename Matrix::size_type) < 8) detail::qr::narrow_index(offsets.back(), "entries");
  return Matrix("trowel::qr::matrix", static_cast<int>(offsets.size()) - 1, cols, values.size(),
                device_array<typename Matrix::values_type>(queue, values),
                device_array<typename Matrix::row_map_type>(queue, offsets),
                device_array<typename Matrix::index_type>(queue, columns));
}
}  // namespace trowel
