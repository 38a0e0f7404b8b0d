#pragma once
#include <trowel/basis/cell.hpp>

#include <vector>

namespace trowel::basis {
/// A quadrature rule on a reference cell. The points lie inside it, and the weights are positive.
struct CellRule {
  std::vector<ReferencePoint> points;
  std::vector<double> weights;

  int size() const { return static_cast<int>(weights.size()); }
};

inline constexpr int max_cell_rule_degree = 63;

/// Exact up to total degree `degree` on triangles and tetrahedra. On the other shapes it is the product of
/// Gauss rules of `degree` / 2 + 1 points, first coordinate fastest, and exact up to `degree` in each
/// variable. \throws InvalidArgument unless `degree` is in [0, max_cell_rule_degree].
CellRule cell_rule(Shape shape, int degree);
}  // namespace trowel::basis
