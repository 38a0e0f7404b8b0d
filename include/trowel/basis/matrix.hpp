#pragma once
#include <cstddef>
#include <vector>

namespace trowel::basis {
/// A small dense matrix on the host, stored by rows.
class Matrix {
 public:
  Matrix() = default;
  /// All zeros. \throws InvalidArgument if an extent is negative.
  Matrix(int rows, int cols);

  int rows() const { return rows_; }
  int cols() const { return cols_; }
  std::vector<double> const& values() const { return values_; }

  double operator()(int i, int j) const { return values_[static_cast<std::size_t>(i) * cols_ + j]; }
  double& operator()(int i, int j) { return values_[static_cast<std::size_t>(i) * cols_ + j]; }

 private:
  int rows_ = 0, cols_ = 0;
  std::vector<double> values_;
};

/// \throws InvalidArgument unless `a` has as many columns as `b` has rows.
Matrix operator*(Matrix const& a, Matrix const& b);

Matrix transpose(Matrix const& a);

/// \throws InvalidArgument if `a` is not square, or singular to working precision.
Matrix inverse(Matrix const& a);
}  // namespace trowel::basis
