#pragma once
#include <vector>

namespace trowel::basis {
/// A quadrature rule on [-1, 1]. The points ascend, and are symmetric about 0 to the last bit.
struct LineRule {
  std::vector<double> points, weights;
};

inline constexpr int max_line_points = 256;

/// Exact up to degree 2 `count` - 1. \throws InvalidArgument unless `count` is in [1, max_line_points].
LineRule gauss_legendre(int count);

/// Exact up to degree 2 `count` - 3; the end points are exactly -1 and 1.
/// \throws InvalidArgument unless `count` is in [2, max_line_points].
LineRule gauss_lobatto(int count);
}  // namespace trowel::basis
