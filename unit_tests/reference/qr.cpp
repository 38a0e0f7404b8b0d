#include <reference/qr.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace trowel::reference {
namespace {
double dot_product(std::vector<double> const& x, std::vector<double> const& y) {
  return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
}

void rotate_pair(std::vector<double>& x, std::vector<double>& y, double cosine, double sine) {
  for (std::size_t i = 0; i < x.size(); ++i) {
    double const first = x[i];
    x[i] = cosine * first - sine * y[i];
    y[i] = sine * first + cosine * y[i];
  }
}
}  // namespace

std::vector<double> SparseRows::times(std::vector<double> const& x) const {
  std::vector<double> y(rows());
  for (int i = 0; i < rows(); ++i)
    for (auto k = offsets[i]; k < offsets[i + 1]; ++k) y[i] += values[k] * x[columns[k]];
  return y;
}

SparseRows SparseRows::transposed() const {
  std::vector<std::vector<std::pair<int, double>>> by_column(cols);
  for (int i = 0; i < rows(); ++i)
    for (auto k = offsets[i]; k < offsets[i + 1]; ++k) by_column[columns[k]].emplace_back(i, values[k]);
  SparseRows result{rows()};
  for (auto const& column : by_column) {
    for (auto const& [row, value] : column) result.add(row, value);
    result.end_row();
  }
  return result;
}

SparseRows grid_gradient(int side) {
  Random random(1);
  SparseRows a{side * side * side};
  a.add(0, 1);
  a.end_row();
  for (int node = 0; node < a.cols; ++node) {
    for (int step : {1, side, side * side}) {
      if (node / step % side == side - 1) continue;
      double const weight = random.real(0.5, 1.5);
      a.add(node, -weight);
      a.add(node + step, weight);
      a.end_row();
    }
  }
  return a;
}

SparseRows grid_convection(int side) {
  SparseRows a{side * side * side};
  for (int node = 0; node < a.cols; ++node) {
    for (int step : {side * side, side, 1})
      if (node / step % side > 0) a.add(node - step, -1.25);
    a.add(node, 6);
    for (int step : {1, side, side * side})
      if (node / step % side < side - 1) a.add(node + step, -0.75);
    a.end_row();
  }
  return a;
}

std::vector<double> standard_right_hand_side(int rows) {
  std::vector<double> b(rows);
  for (int i = 0; i < rows; ++i) b[i] = 1 + i % 7;
  return b;
}

double euclidean_norm(std::vector<double> const& x) { return std::sqrt(dot_product(x, x)); }

double residual_norm(SparseRows const& a, std::vector<double> const& x, std::vector<double> const& b) {
  std::vector<double> residual = a.times(x);
  for (std::size_t i = 0; i < b.size(); ++i) residual[i] -= b[i];
  return euclidean_norm(residual);
}

LeastSquares solve_by_svd(SparseRows const& a, std::vector<double> const& b) {
  // Rotations make the columns of A V orthogonal.
  std::vector<std::vector<double>> v(a.cols, std::vector<double>(a.cols)), av;
  for (int j = 0; j < a.cols; ++j) {
    v[j][j] = 1;
    av.push_back(a.times(v[j]));
  }
  double const noise = 1e-30 * dot_product(a.values, a.values);
  for (bool has_rotated = true; has_rotated;) {
    has_rotated = false;
    for (int p = 0; p < a.cols; ++p) {
      for (int q = p + 1; q < a.cols; ++q) {
        double const pp = dot_product(av[p], av[p]), qq = dot_product(av[q], av[q]),
                     pq = dot_product(av[p], av[q]);
        if (std::min(pp, qq) <= noise || std::abs(pq) <= 1e-14 * std::sqrt(pp * qq)) continue;
        double const zeta = (qq - pp) / (2 * pq);
        double const tangent = std::copysign(1.0, zeta) / (std::abs(zeta) + std::hypot(1.0, zeta));
        double const cosine = 1 / std::hypot(1.0, tangent);
        rotate_pair(av[p], av[q], cosine, cosine * tangent);
        rotate_pair(v[p], v[q], cosine, cosine * tangent);
        has_rotated = true;
      }
    }
  }
  double largest = 0;
  for (auto const& column : av) largest = std::max(largest, euclidean_norm(column));
  LeastSquares result{0, std::vector<double>(a.cols)};
  for (int j = 0; j < a.cols; ++j) {
    if (euclidean_norm(av[j]) <= 1e-11 * largest) continue;
    ++result.rank;
    double const weight = dot_product(av[j], b) / dot_product(av[j], av[j]);
    for (int i = 0; i < a.cols; ++i) result.shortest_solution[i] += weight * v[j][i];
  }
  return result;
}
}  // namespace trowel::reference
