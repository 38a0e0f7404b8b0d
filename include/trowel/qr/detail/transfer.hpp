// The caller's Views and matrices, to and from the host arrays that the compiled code takes.
#pragma once
#include <trowel/core/memory.hpp>
#include <trowel/qr/detail/host_matrix.hpp>

#include <array>

namespace trowel::detail::qr {
/// \throws InvalidArgument if an index does not fit 32 bits.
int narrow_index(std::int64_t index, char const* what);

void check_crs_arrays(int cols, std::vector<std::int64_t> const& offsets, std::vector<int> const& columns,
                      std::size_t values);

template <class Matrix>
HostMatrix host_matrix(Queue const& queue, Matrix const& matrix) {
  static_assert(std::is_same_v<typename Matrix::non_const_value_type, double>,
                "trowel::SparseQr takes doubles");
  HostMatrix host{narrow_index(matrix.numRows(), "rows"), narrow_index(matrix.numCols(), "columns")};
  auto const offsets = to_host(queue, matrix.graph.row_map);
  if (!offsets.empty()) host.offsets.assign(offsets.begin(), offsets.end());
  if constexpr (std::is_same_v<typename Matrix::non_const_ordinal_type, int>) {
    host.columns = to_host(queue, matrix.graph.entries);
  } else {
    for (auto column : to_host(queue, matrix.graph.entries))
      host.columns.push_back(narrow_index(column, "columns"));
  }
  host.values = to_host(queue, matrix.values);
  return host;
}

template <class View, class T>
View device_array(Queue const& queue, std::vector<T> const& values) {
  using Writable = typename View::non_const_type;
  std::vector<typename Writable::value_type> const converted(values.begin(), values.end());
  auto const view = allocate_view<Writable>(queue, "trowel::qr::matrix", values.size());
  copy_bytes_to_device(queue, converted.data(), view.data(), converted.size() * sizeof(converted[0]));
  queue.fence("trowel::qr::matrix");
  return view;
}

/// A View of doubles of up to three dimensions, without its type.
struct DenseArray {
  double* values;
  std::array<std::int64_t, 3> extents, strides;
  bool is_contiguous;

  std::size_t size() const { return extents[0] * extents[1] * extents[2]; }
};

template <int LeastRank, int MostRank, class View>
DenseArray input_array(View const& view) {
  constexpr int rank = static_cast<int>(View::rank);
  static_assert(rank >= LeastRank && rank <= MostRank, "trowel::qr: this View has the wrong rank");
  static_assert(std::is_same_v<typename View::non_const_value_type, double>, "trowel::qr takes doubles");
  static_assert(is_reachable<View>, "trowel::qr: the queue cannot reach this View's memory");
  DenseArray array{
      const_cast<double*>(view.data()), {1, 1, 1}, {}, view.size() == 0 || view.span_is_contiguous()};
  for (int d = 0; d < rank; ++d) {
    array.extents[d] = static_cast<std::int64_t>(view.extent(d));
    array.strides[d] = static_cast<std::int64_t>(view.stride(d));
  }
  return array;
}

template <int LeastRank, int MostRank, class View>
DenseArray output_array(View const& view) {
  static_assert(!std::is_const_v<typename View::value_type>, "trowel::qr: an output must be writable");
  return input_array<LeastRank, MostRank>(view);
}
}  // namespace trowel::detail::qr
