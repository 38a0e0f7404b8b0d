#include <trowel/basis/matrix.hpp>
#include <trowel/core/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace trowel::basis {
Matrix::Matrix(int rows, int cols) : rows_(rows), cols_(cols) {
  if (rows < 0 || cols < 0) {
    throw InvalidArgument(fmt::format("trowel::basis::Matrix: got the extents {} x {}", rows, cols));
  }
  values_.resize(static_cast<std::size_t>(rows) * cols);
}

Matrix operator*(Matrix const& a, Matrix const& b) {
  if (a.cols() != b.rows()) {
    throw InvalidArgument(fmt::format("trowel::basis::Matrix: cannot multiply {} x {} by {} x {}", a.rows(),
                                      a.cols(), b.rows(), b.cols()));
  }
  Matrix product(a.rows(), b.cols());
  for (int i = 0; i < a.rows(); ++i) {
    for (int j = 0; j < b.cols(); ++j) {
      long double sum = 0;
      for (int k = 0; k < a.cols(); ++k) sum += static_cast<long double>(a(i, k)) * b(k, j);
      product(i, j) = static_cast<double>(sum);
    }
  }
  return product;
}

Matrix transpose(Matrix const& a) {
  Matrix transposed(a.cols(), a.rows());
  for (int i = 0; i < a.rows(); ++i) {
    for (int j = 0; j < a.cols(); ++j) transposed(j, i) = a(i, j);
  }
  return transposed;
}

// Gauss-Jordan elimination of [a | I], with partial pivoting.
Matrix inverse(Matrix const& a) {
  int const n = a.rows();
  if (a.cols() != n) {
    throw InvalidArgument(fmt::format("trowel::basis::inverse: {} x {} is not square", n, a.cols()));
  }
  std::vector<std::vector<long double>> rows(n, std::vector<long double>(2 * static_cast<std::size_t>(n)));
  double largest = 0;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) {
      rows[i][j] = a(i, j);
      largest = std::max(largest, std::abs(a(i, j)));
    }
    rows[i][n + i] = 1;
  }
  for (int k = 0; k < n; ++k) {
    auto const smaller = [k](auto const& x, auto const& y) { return std::abs(x[k]) < std::abs(y[k]); };
    rows[k].swap(*std::max_element(rows.begin() + k, rows.end(), smaller));
    long double const pivot = rows[k][k];
    if (!(std::abs(pivot) > largest * std::numeric_limits<double>::epsilon())) {
      throw InvalidArgument(fmt::format("trowel::basis::inverse: the matrix is singular at column {}", k));
    }
    for (long double& value : rows[k]) value /= pivot;
    for (int i = 0; i < n; ++i) {
      long double const factor = i == k ? 0 : rows[i][k];
      for (int j = k; j < 2 * n; ++j) rows[i][j] -= factor * rows[k][j];
    }
  }
  Matrix result(n, n);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) result(i, j) = static_cast<double>(rows[i][n + j]);
  }
  return result;
}
}  // namespace trowel::basis
