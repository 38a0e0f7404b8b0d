// Sparse test problems, and least squares by a dense singular value decomposition.
#pragma once
#include <reference/data.hpp>

namespace trowel::reference {
struct SparseRows {
  int cols = 0;
  std::vector<std::int64_t> offsets = {0};
  std::vector<int> columns = {};
  std::vector<double> values = {};

  int rows() const { return static_cast<int>(offsets.size()) - 1; }
  void add(int column, double value) {
    columns.push_back(column);
    values.push_back(value);
  }
  void end_row() { offsets.push_back(static_cast<std::int64_t>(columns.size())); }

  std::vector<double> times(std::vector<double> const& x) const;
  SparseRows transposed() const;
};

/// A weighted difference along each edge of a grid of side³ nodes, and a row that pins the first node.
SparseRows grid_gradient(int side);

/// The square 7-point matrix of convection and diffusion on that grid.
SparseRows grid_convection(int side);

/// b(i) = 1 + i mod 7
std::vector<double> standard_right_hand_side(int rows);

double euclidean_norm(std::vector<double> const& x);
double residual_norm(SparseRows const& a, std::vector<double> const& x, std::vector<double> const& b);

struct LeastSquares {
  int rank;
  std::vector<double> shortest_solution;
};

/// By Hestenes' one-sided Jacobi method. Singular values under 1e-11 of the largest count as zero.
LeastSquares solve_by_svd(SparseRows const& a, std::vector<double> const& b);
}  // namespace trowel::reference
