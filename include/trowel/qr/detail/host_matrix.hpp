#pragma once
#include <cstdint>
#include <vector>

namespace trowel::detail::qr {
/// A sparse matrix in compressed rows.
struct HostMatrix {
  int rows = 0, cols = 0;
  std::vector<std::int64_t> offsets = {0};
  std::vector<int> columns = {};
  std::vector<double> values = {};  ///< empty for a mere pattern

  std::int64_t length(int row) const { return offsets[row + 1] - offsets[row]; }

  void end_row() {
    offsets.push_back(static_cast<std::int64_t>(columns.size()));
    ++rows;
  }
};

/// A dense matrix, column after column.
struct HostColumns {
  std::int64_t rows = 0, cols = 0;
  std::vector<double> values = {};
};
}  // namespace trowel::detail::qr
