#include <trowel/core/error.hpp>
#include <trowel/core/output_file.hpp>
#include <trowel/io/matrix_market.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace trowel {
namespace {
double finite_entry(double value, std::size_t row, std::size_t column) {
  if (std::isfinite(value)) return value;
  throw InvalidArgument(fmt::format("trowel::write_matrix_market: the matrix holds {} at row {}, column {}",
                                    value, row, column));
}

void check_rows(char const* caller, MarketMatrix const& matrix) {
  auto const& offsets = matrix.offsets;
  auto const is_outside = [&](int column) { return column < 0 || column >= matrix.cols; };
  if (matrix.rows < 0 || matrix.cols < 0 || offsets.size() != static_cast<std::size_t>(matrix.rows) + 1 ||
      offsets[0] != 0 || !std::is_sorted(offsets.begin(), offsets.end()) ||
      static_cast<std::size_t>(offsets.back()) != matrix.values.size() ||
      matrix.columns.size() != matrix.values.size() ||
      std::any_of(matrix.columns.begin(), matrix.columns.end(), is_outside)) {
    throw InvalidArgument(
        fmt::format("{}: {} offsets, {} columns and {} values are not the rows of a {} x {} matrix", caller,
                    offsets.size(), matrix.columns.size(), matrix.values.size(), matrix.rows, matrix.cols));
  }
}
}  // namespace

std::vector<double> MarketMatrix::dense() const {
  check_rows("trowel::MarketMatrix::dense", *this);
  std::vector<double> all(static_cast<std::size_t>(rows) * cols);
  for (int i = 0; i < rows; ++i)
    for (auto k = offsets[i]; k < offsets[i + 1]; ++k)
      all[static_cast<std::size_t>(columns[k]) * rows + i] += values[k];
  return all;
}

void write_matrix_market(std::string const& path, MarketMatrix const& matrix) {
  check_rows("trowel::write_matrix_market", matrix);
  auto const& offsets = matrix.offsets;
  OutputFile file(path);
  file.write(fmt::format("%%MatrixMarket matrix coordinate real general\n{} {} {}\n", matrix.rows,
                         matrix.cols, matrix.values.size()));
  for (int i = 0; i < matrix.rows; ++i) {
    for (auto k = offsets[i]; k < offsets[i + 1]; ++k) {
      int const j = matrix.columns[k];
      file.write(fmt::format("{} {} {}\n", i + 1, j + 1, finite_entry(matrix.values[k], i, j)));
    }
  }
  file.commit();
}

void write_matrix_market(std::string const& path, int rows, int cols, std::vector<double> const& values) {
  if (rows < 0 || cols < 0 || values.size() != static_cast<std::size_t>(rows) * cols) {
    throw InvalidArgument(fmt::format("trowel::write_matrix_market: got {} values for a {} x {} matrix",
                                      values.size(), rows, cols));
  }
  OutputFile file(path);
  file.write(fmt::format("%%MatrixMarket matrix array real general\n{} {}\n", rows, cols));
  for (std::size_t k = 0; k < values.size(); ++k)
    file.write(fmt::format("{}\n", finite_entry(values[k], k % rows, k / rows)));
  file.commit();
}
}  // namespace trowel
