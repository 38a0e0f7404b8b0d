#include <trowel/basis/cell_rule.hpp>
#include <trowel/basis/gauss.hpp>
#include <trowel/core/error.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace trowel::basis {
namespace {
/// Adds the distinct permutations of a point's barycentric coordinates. `share` is of the cell's measure.
void add_orbit(CellRule& rule, double share, std::vector<double> barycentric) {
  bool const is_triangle = barycentric.size() == 3;
  std::sort(barycentric.begin(), barycentric.end());
  do {
    rule.points.push_back({barycentric[1], barycentric[2], is_triangle ? 0 : barycentric[3]});
    rule.weights.push_back(share / (is_triangle ? 2 : 6));
  } while (std::next_permutation(barycentric.begin(), barycentric.end()));
}

/// The rules of degree 4 and 6 are from Dunavant, Int. J. Numer. Methods Eng. 21 (1985).
CellRule symmetric_triangle_rule(int degree) {
  CellRule rule;
  auto const add_three = [&](double share, double a) { add_orbit(rule, share, {a, a, 1 - 2 * a}); };
  if (degree <= 1) {
    add_orbit(rule, 1, {1. / 3, 1. / 3, 1. / 3});
  } else if (degree == 2) {
    add_three(1. / 3, 1. / 6);
  } else if (degree <= 4) {
    add_three(0.22338158967801146570, 0.44594849091596488632);
    add_three(0.10995174365532186764, 0.09157621350977074346);
  } else {
    add_three(0.11678627572637936603, 0.24928674517091042129);
    add_three(0.05084490637020681692, 0.06308901449150222834);
    double const a = 0.05314504984481694735, b = 0.31035245103378440542;
    add_orbit(rule, 0.08285107561837357519, {a, b, 1 - a - b});
  }
  return rule;
}

/// The rule of degree 6 is from Keast, Comput. Methods Appl. Mech. Eng. 55 (1986).
CellRule symmetric_tetrahedron_rule(int degree) {
  CellRule rule;
  auto const add_four = [&](double share, double a) { add_orbit(rule, share, {a, a, a, 1 - 3 * a}); };
  if (degree <= 1) {
    add_four(1, 0.25);
  } else if (degree == 2) {
    add_four(0.25, 0.13819660112501051518);
  } else {
    add_four(0.03992275025816749210, 0.21460287125915202929);
    add_four(0.01007721105532064295, 0.04067395853461135312);
    add_four(0.05535718154365472210, 0.32233789014227551034);
    double const a = 0.06366100187501752530, b = 0.26967233145831580803;
    add_orbit(rule, 27. / 560, {a, a, b, 1 - 2 * a - b});
  }
  return rule;
}

/// The product of Gauss rules, exact to `degree + growth * axis` along each axis.
CellRule product_rule(int dimension, int degree, int growth) {
  CellRule rule{{ReferencePoint{}}, {1.0}};
  for (int axis = 0; axis < dimension; ++axis) {
    LineRule const line = gauss_legendre((degree + growth * axis) / 2 + 1);
    CellRule longer;
    for (std::size_t i = 0; i < line.points.size(); ++i) {
      for (int q = 0; q < rule.size(); ++q) {
        longer.points.push_back(rule.points[q]);
        longer.points.back()[axis] = line.points[i];
        longer.weights.push_back(rule.weights[q] * line.weights[i]);
      }
    }
    rule = longer;
  }
  return rule;
}

/// A cube's rule, collapsed onto the simplex. The map's Jacobian adds one degree with each axis.
CellRule collapsed_rule(int dimension, int degree) {
  CellRule rule = product_rule(dimension, degree, 1);
  for (int q = 0; q < rule.size(); ++q) {
    double room = 1;
    for (int axis = dimension - 1; axis >= 0; --axis) {
      double& x = rule.points[q][axis];
      x = room * (x + 1) / 2;
      rule.weights[q] *= room / 2;
      room -= x;
    }
  }
  return rule;
}
}  // namespace

CellRule cell_rule(Shape shape, int degree) {
  if (degree < 0 || degree > max_cell_rule_degree) {
    throw InvalidArgument(
        fmt::format("trowel::basis::cell_rule: got degree {}, need 0 to {}", degree, max_cell_rule_degree));
  }
  int const dimension = reference_cell(linear_type(shape)).dimension;
  if (!is_simplex(shape)) return product_rule(dimension, degree, 0);
  if (degree > 6) return collapsed_rule(dimension, degree);
  return dimension == 2 ? symmetric_triangle_rule(degree) : symmetric_tetrahedron_rule(degree);
}
}  // namespace trowel::basis
