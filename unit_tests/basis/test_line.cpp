#include <trowel/basis.hpp>
#include <trowel/core/error.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace trowel::basis {
namespace {
void expect_exact_up_to(LineRule const& rule, int degree) {
  EXPECT_TRUE(std::is_sorted(rule.points.begin(), rule.points.end()));
  for (int power = 0; power <= degree; ++power) {
    double sum = 0;
    for (std::size_t i = 0; i < rule.points.size(); ++i)
      sum += rule.weights[i] * std::pow(rule.points[i], power);
    EXPECT_NEAR(sum, power % 2 == 0 ? 2.0 / (power + 1) : 0, 4e-15)
        << rule.points.size() << " points, x^" << power;
  }
}

Matrix column_of_powers(std::vector<double> const& points, int power) {
  Matrix column(static_cast<int>(points.size()), 1);
  for (int i = 0; i < column.rows(); ++i) column(i, 0) = std::pow(points[i], power);
  return column;
}

TEST(LineRule, is_exact_to_its_degree) {
  for (int count : {1, 2, 3, 4, 5, 8, 15, 64, max_line_points}) {
    expect_exact_up_to(gauss_legendre(count), 2 * count - 1);
    if (count == 1) continue;
    LineRule const lobatto = gauss_lobatto(count);
    expect_exact_up_to(lobatto, 2 * count - 3);
    EXPECT_EQ(lobatto.points.front(), -1);
    EXPECT_EQ(lobatto.points.back(), 1);
  }
  EXPECT_EQ(gauss_lobatto(5).points[2], 0);
}

TEST(Lagrange, interpolates_and_differentiates_polynomials) {
  std::vector<double> const points{-1, -0.3, 0.123, 0.9, 1.1};
  for (int degree = 1; degree <= 9; ++degree) {
    auto const nodes = gauss_lobatto(degree + 1).points;
    Matrix const nodal = column_of_powers(nodes, degree);
    Matrix const values = interpolation_matrix(nodes, points) * nodal;
    Matrix const slopes = derivative_matrix(nodes, points) * nodal;
    for (int i = 0; i < values.rows(); ++i) {
      EXPECT_NEAR(values(i, 0), std::pow(points[i], degree), 1e-14);
      EXPECT_NEAR(slopes(i, 0), degree * std::pow(points[i], degree - 1), 1e-13);
    }
    EXPECT_EQ(interpolation_matrix(nodes, nodes)(1, 1), 1);
    EXPECT_NEAR(derivative_matrix(nodes)(0, 0), -degree * (degree + 1) / 4.0, 1e-13);
  }
}

TEST(Lagrange, legendre_polynomials_are_orthonormal_under_the_mass_matrix) {
  for (int count = 1; count <= 9; ++count) {
    auto const nodes = count == 1 ? std::vector<double>{0.3} : gauss_lobatto(count).points;
    Matrix const v = legendre_vandermonde(nodes);
    Matrix const gram = transpose(v) * mass_matrix(nodes) * v, identity = inverse(v) * v;
    for (int i = 0; i < count; ++i) {
      for (int j = 0; j < count; ++j) {
        EXPECT_NEAR(gram(i, j), i == j, 1e-14);
        EXPECT_NEAR(identity(i, j), i == j, 1e-14);
      }
    }
  }
  EXPECT_DOUBLE_EQ(legendre_vandermonde({-1, 0, 1})(1, 2), -0.5 * std::sqrt(2.5));
}

TEST(Lagrange, bad_input_is_refused) {
  EXPECT_THROW(gauss_legendre(0), InvalidArgument);
  EXPECT_THROW(gauss_legendre(max_line_points + 1), InvalidArgument);
  EXPECT_THROW(gauss_lobatto(1), InvalidArgument);
  EXPECT_THROW(derivative_matrix({}), InvalidArgument);
  EXPECT_THROW(derivative_matrix({0, 1, 0}), InvalidArgument);
  EXPECT_THROW(mass_matrix({0, std::nan("")}), InvalidArgument);
  EXPECT_THROW(inverse(Matrix(2, 2)), InvalidArgument);
  EXPECT_THROW(inverse(Matrix(2, 3)), InvalidArgument);
  EXPECT_THROW(Matrix(2, 3) * Matrix(2, 3), InvalidArgument);
}
}  // namespace
}  // namespace trowel::basis
