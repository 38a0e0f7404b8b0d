// Small problems, and the copies around a solve.
#pragma once
#include <reference/qr.hpp>
#include <support/support.hpp>
#include <trowel/qr.hpp>

namespace trowel::test {
using Matrix = KokkosSparse::CrsMatrix<double, int, ExecutionSpace, void, int>;
using reference::SparseRows;
using Values = std::vector<double>;

inline Matrix on_device(SparseRows const& a) {
  return make_crs_matrix<Matrix>(Queue(), a.cols, a.offsets, a.columns, a.values);
}

/// Stores the values that are not zero.
inline SparseRows from_rows(std::vector<Values> const& rows) {
  SparseRows a{static_cast<int>(rows[0].size())};
  for (Values const& row : rows) {
    for (int j = 0; j < a.cols; ++j)
      if (row[j] != 0) a.add(j, row[j]);
    a.end_row();
  }
  return a;
}

/// Its rows are unsorted, and may repeat a column.
inline SparseRows random_rows(reference::Random& random, int rows, int cols, int most_per_row) {
  SparseRows a{cols};
  for (; a.rows() < rows; a.end_row())
    for (int k = random.below(most_per_row + 1); k > 0; --k) a.add(random.below(cols), random.real());
  return a;
}

/// Adds columns that are sums of two others.
inline SparseRows with_dependent_columns(reference::Random& random, SparseRows const& a, int count) {
  SparseRows columns = a.transposed();
  for (int added = 0; added < count; ++added, columns.end_row()) {
    for (int source : {random.below(a.cols), random.below(a.cols)})
      for (auto k = columns.offsets[source]; k < columns.offsets[source + 1]; ++k)
        columns.add(columns.columns[k], columns.values[k]);
  }
  return columns.transposed();
}

inline SparseRows rows_of_r(SparseQr const& qr) {
  Queue const queue;
  auto const r = qr.r<Matrix>(queue);
  auto const offsets = to_host(queue, r.graph.row_map);
  return {r.numCols(),
          {offsets.begin(), offsets.end()},
          to_host(queue, r.graph.entries),
          to_host(queue, r.values)};
}

struct Solution : QrSolveReport {
  Values x;
};

inline Solution solve(SparseQr& qr, Values const& b) {
  Queue const queue;
  auto const x = to_device(queue, "x", Values(qr.cols(), -1));
  return {qr.solve(queue, to_device(queue, "b", b), x), to_host(queue, x)};
}

inline Solution solve(SparseQr& qr) { return solve(qr, reference::standard_right_hand_side(qr.rows())); }
}  // namespace trowel::test
