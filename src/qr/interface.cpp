// SparseQr and DenseQrBatch: the copies between the caller's Views and the Solver.
#include <qr/detail/matrix.hpp>
#include <qr/detail/solver.hpp>
#include <trowel/qr/dense_qr_batch.hpp>
#include <trowel/qr/sparse_qr.hpp>

#include <fmt/format.h>

#include <cmath>
#include <limits>

namespace trowel {
namespace detail::qr {
int narrow_index(std::int64_t index, char const* what) {
  if (index < 0 || index >= std::numeric_limits<int>::max())
    throw InvalidArgument(
        fmt::format("trowel::SparseQr: {} are counted from 0 in 32 bits; got {}", what, index));
  return static_cast<int>(index);
}

void check_crs_arrays(int cols, std::vector<std::int64_t> const& offsets, std::vector<int> const& columns,
                      std::size_t values) {
  char const* const call = "trowel::make_crs_matrix";
  if (cols < 0) throw InvalidArgument(fmt::format("{}: got {} columns, need 0 or more", call, cols));
  if (offsets.empty())
    throw InvalidArgument(fmt::format("{}: got no offsets, need one more than there are rows", call));
  if (columns.size() != values || offsets.back() != static_cast<std::int64_t>(values)) {
    throw InvalidArgument(
        fmt::format("{}: got {} column numbers and {} values, need {} of each, as the last offset says", call,
                    columns.size(), values, offsets.back()));
  }
  check_pattern(call, offsets.size() - 1, cols, offsets, columns, values);
}

namespace {
void require_contiguous(DenseArray const& array, char const* name) {
  if (!array.is_contiguous)
    throw InvalidArgument(fmt::format("trowel::qr: the View {} is not contiguous", name));
}

/// Calls `visit(place in memory)` for each value, the first index fastest.
template <class Visit>
void for_each_place(DenseArray const& array, Visit const& visit) {
  for (std::int64_t k = 0; k < array.extents[2]; ++k)
    for (std::int64_t j = 0; j < array.extents[1]; ++j)
      for (std::int64_t i = 0; i < array.extents[0]; ++i)
        visit(i * array.strides[0] + j * array.strides[1] + k * array.strides[2]);
}

HostColumns read_array(Queue const& queue, DenseArray const& array, char const* name) {
  require_contiguous(array, name);
  Vector stored(array.size());
  copy_bytes_to_host(queue, array.values, stored.data(), stored.size() * sizeof(double));
  queue.fence("trowel::qr::read");
  HostColumns columns{array.extents[0], array.extents[1] * array.extents[2]};
  columns.values.reserve(stored.size());
  for_each_place(array, [&](std::int64_t place) { columns.values.push_back(stored[place]); });
  return columns;
}

void write_array(Queue const& queue, Vector const& values, DenseArray const& array) {
  Vector stored(array.size());
  auto next = values.begin();
  for_each_place(array, [&](std::int64_t place) { stored[place] = *next++; });
  copy_bytes_to_device(queue, stored.data(), array.values, stored.size() * sizeof(double));
  queue.fence("trowel::qr::write");
}

/// The same values, with the indices in reverse order.
DenseArray reversed(DenseArray array) {
  std::swap(array.extents[0], array.extents[2]);
  std::swap(array.strides[0], array.strides[2]);
  return array;
}

/// Divides a matrix, given by rows, by the power of two that brings its largest column norm (row norm, if it
/// is wide) into [1, 2), and returns the exponent.
int normalize_norms(double* values, std::int64_t rows, std::int64_t cols) {
  int const exponent = normalize(values, rows * cols);
  Vector squares(std::min(rows, cols));
  for (std::int64_t i = 0; i < rows; ++i)
    for (std::int64_t j = 0; j < cols; ++j)
      squares[rows < cols ? i : j] += values[i * cols + j] * values[i * cols + j];
  double largest = 1;
  for (double square : squares) largest = std::max(largest, square);
  int const more = std::ilogb(largest) / 2;
  std::for_each(values, values + rows * cols, [factor = std::ldexp(1.0, -more)](double& x) { x *= factor; });
  return exponent + more;
}
}  // namespace
}  // namespace detail::qr

using detail::qr::DenseArray;
using detail::qr::HostColumns;
using detail::qr::HostMatrix;

SparseQr::SparseQr(HostMatrix matrix, Queue const& queue, QrOptions const& options)
    : solver_(std::make_unique<detail::qr::Solver>(queue, std::move(matrix), options)) {}
SparseQr::SparseQr(SparseQr&&) noexcept = default;
SparseQr& SparseQr::operator=(SparseQr&&) noexcept = default;
SparseQr::~SparseQr() = default;

detail::qr::Solver& SparseQr::solver() const {
  if (!solver_) throw InvalidArgument("trowel::SparseQr: the factorization has been moved from");
  return *solver_;
}

void SparseQr::replace_values(HostMatrix matrix) { solver().replace_values(std::move(matrix)); }
void SparseQr::factorize_analysed(Queue const& queue) { solver().factorize(queue); }

int SparseQr::rows() const { return solver().rows(); }
int SparseQr::cols() const { return solver().cols(); }
QrForecast const& SparseQr::forecast() const { return solver().forecast(); }
int SparseQr::rank() const { return static_cast<int>(solver().factorized().live_columns().size()); }
bool SparseQr::reliable() const { return solver().factorized().is_reliable(); }
QrStatistics const& SparseQr::statistics() const { return solver().factorized().statistics(); }
HostMatrix SparseQr::host_r() const { return solver().factorized().r(); }
std::vector<int> SparseQr::column_order() const { return solver().factorized().column_order(); }
std::string SparseQr::dump_front(int front) const { return solver().factorized().dump_front(front); }
std::string SparseQr::trace() const { return solver().factorized().trace(); }

QrSolveReport SparseQr::solve_arrays(Queue const& queue, DenseArray const& b, DenseArray const& x) {
  solver().factorized();
  detail::qr::require_contiguous(x, "x");
  HostColumns solution{x.extents[0], x.extents[1]};
  QrSolveReport report = solver().solve(queue, detail::qr::read_array(queue, b, "b"), solution);
  detail::qr::write_array(queue, solution.values, x);
  return report;
}

void SparseQr::multiply_by_q(Queue const& queue, bool transpose, DenseArray const& x) const {
  HostColumns columns = detail::qr::read_array(queue, x, "x");
  solver().factorized().multiply_by_q(transpose, columns);
  detail::qr::write_array(queue, columns.values, x);
}

// The batch is one block-diagonal matrix, in which each block becomes one front.
DenseQrBatch::DenseQrBatch(DenseArray const& matrices, Queue const& queue, std::size_t memory_budget)
    : count_(matrices.extents[0]), rows_(matrices.extents[1]), cols_(matrices.extents[2]) {
  int const all_rows = detail::qr::narrow_index(count_ * rows_, "a batch's rows");
  HostMatrix blocks{0, detail::qr::narrow_index(count_ * cols_, "a batch's columns")};
  blocks.values = detail::qr::read_array(queue, detail::qr::reversed(matrices), "matrices").values;
  blocks.columns.reserve(blocks.values.size());
  for (int row = 0; row < all_rows; ++row) {
    for (int j = 0; j < cols_; ++j) {
      if (double const value = blocks.values[row * cols_ + j]; !std::isfinite(value)) {
        throw InvalidArgument(fmt::format("trowel::DenseQrBatch: matrix {} holds {} at row {}, column {}",
                                          row / rows_, value, row % rows_, j));
      }
      blocks.columns.push_back(static_cast<int>(row / rows_ * cols_ + j));
    }
    blocks.end_row();
  }
  for (std::int64_t k = 0; k < count_; ++k)
    exponents_.push_back(detail::qr::normalize_norms(blocks.values.data() + k * rows_ * cols_, rows_, cols_));
  QrOptions const options{
      QrOrdering::natural, {}, 20 * 0x1p-52 * static_cast<double>(rows_ + cols_), memory_budget};
  solver_ = std::make_unique<detail::qr::Solver>(queue, std::move(blocks), options, true);
  solver().factorize(queue);
}
DenseQrBatch::DenseQrBatch(DenseQrBatch&&) noexcept = default;
DenseQrBatch& DenseQrBatch::operator=(DenseQrBatch&&) noexcept = default;
DenseQrBatch::~DenseQrBatch() = default;

detail::qr::Solver& DenseQrBatch::solver() const {
  if (!solver_) throw InvalidArgument("trowel::DenseQrBatch: the batch has been moved from");
  return *solver_;
}

std::vector<int> DenseQrBatch::ranks() const {
  std::vector<int> ranks(count_);
  for (int column : solver().live_columns()) ++ranks[column / std::min(rows_, cols_)];
  return ranks;
}

QrSolveReport DenseQrBatch::solve_arrays(Queue const& queue, DenseArray const& b, DenseArray const& x) {
  detail::qr::Solver& blocks = solver();
  if (b.extents[0] != count_ || b.extents[1] != rows_ || x.extents[0] != count_ || x.extents[1] != cols_) {
    throw InvalidArgument(fmt::format(
        "trowel::DenseQrBatch::solve: got b[{} x {}] and x[{} x {}], need b[{} x {}] and x[{} x {}]",
        b.extents[0], b.extents[1], x.extents[0], x.extents[1], count_, rows_, count_, cols_));
  }
  detail::qr::require_contiguous(x, "x");
  HostColumns stacked{count_ * rows_, 1, detail::qr::read_array(queue, detail::qr::reversed(b), "b").values};
  for (std::int64_t i = 0; i < stacked.rows; ++i) {
    if (std::isfinite(stacked.values[i])) continue;
    throw InvalidArgument(
        fmt::format("trowel::DenseQrBatch::solve: b({}, {}) is {}", i / rows_, i % rows_, stacked.values[i]));
  }
  std::vector<int> exponents(count_);
  for (std::int64_t k = 0; k < count_; ++k)
    exponents[k] = detail::qr::normalize(stacked.values.data() + k * rows_, rows_) - exponents_[k];
  HostColumns solution{count_ * cols_, 1};
  QrSolveReport report{blocks.solve(queue, stacked, solution).reliable, {}, {}};
  detail::qr::Vector const residual = blocks.residual(stacked.values, solution.values);
  auto const part_norm = [](detail::qr::Vector const& all, std::int64_t k, std::int64_t size) {
    return detail::qr::norm({all.begin() + k * size, all.begin() + (k + 1) * size});
  };
  for (std::int64_t k = 0; k < count_; ++k) {
    report.residual_norms.push_back(std::ldexp(part_norm(residual, k, rows_), exponents[k] + exponents_[k]));
    report.solution_norms.push_back(std::ldexp(part_norm(solution.values, k, cols_), exponents[k]));
  }
  for (std::int64_t i = 0; i < solution.rows; ++i) {
    solution.values[i] = std::ldexp(solution.values[i], exponents[i / cols_]);
    report.reliable &= std::isfinite(solution.values[i]);
  }
  detail::qr::write_array(queue, solution.values, detail::qr::reversed(x));
  return report;
}
}  // namespace trowel
