// Operators on polynomials of one variable that are given by their values at `nodes`. l_j is the Lagrange
// polynomial that is 1 at node j and 0 at the others.
//
// All throw InvalidArgument if `nodes` is empty, or its values are not finite and distinct.
#pragma once
#include <trowel/basis/matrix.hpp>

#include <vector>

namespace trowel::basis {
/// Entry (i, j) is l_j(points[i]); exactly 0 or 1 where a point is a node.
Matrix interpolation_matrix(std::vector<double> const& nodes, std::vector<double> const& points);

/// Entry (i, j) is l_j'(points[i]).
Matrix derivative_matrix(std::vector<double> const& nodes, std::vector<double> const& points);

/// Entry (i, j) is l_j'(nodes[i]).
Matrix derivative_matrix(std::vector<double> const& nodes);

/// Entry (i, j) is the exact integral of l_i l_j over [-1, 1].
Matrix mass_matrix(std::vector<double> const& nodes);

/// Entry (i, j) is sqrt(j + 1/2) P_j(nodes[i]). The inverse turns nodal values into the coefficients of the
/// Legendre polynomials that are orthonormal on [-1, 1].
Matrix legendre_vandermonde(std::vector<double> const& nodes);
}  // namespace trowel::basis
