// Between the Gauss-Lobatto nodes of an interval and those of its halves. Both matrices have a column for
// each node of the whole, and a row for each node of the lower half and then of the upper half.
#pragma once
#include <trowel/basis/gauss.hpp>
#include <trowel/basis/lagrange.hpp>
#include <trowel/dg/detail/namespace.hpp>

namespace trowel::dg::detail {
/// Interpolation.
inline basis::Matrix to_halves(int degree) {
  auto const nodes = basis::gauss_lobatto(degree + 1).points;
  std::vector<double> halves;
  for (double shift : {-1, 1}) {
    for (double node : nodes) halves.push_back((node + shift) / 2);
  }
  return basis::interpolation_matrix(nodes, halves);
}

/// The transpose of the L2 projection. It needs the exact mass matrix, not the nodes' weights.
inline basis::Matrix from_halves(int degree) {
  int const n = degree + 1;
  basis::Matrix const mass = basis::mass_matrix(basis::gauss_lobatto(n).points);
  basis::Matrix mass_of_halves(2 * n, 2 * n);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) mass_of_halves(i, j) = mass_of_halves(n + i, n + j) = mass(i, j) / 2;
  }
  return mass_of_halves * to_halves(degree) * basis::inverse(mass);
}
}  // namespace trowel::dg::detail
