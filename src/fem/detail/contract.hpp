// Between nodes and quadrature points, for any element: by sum factorisation where the basis is a product.
#pragma once
#include <fem/detail/element.hpp>
#include <trowel/fem/detail/batch.hpp>
#include <trowel/fem/space.hpp>

namespace trowel::fem::detail {
struct NodalField {
  double const* values;
  Unknowns unknowns;
  unsigned char const* is_zero = nullptr;  ///< for each unknown, whether to read it as 0
};

/// Fills the planes of `field` from `first_plane` on, for the `count` elements of `restriction` from `first`
/// on.
void interpolate(Queue const& queue, Restriction const& restriction, int first, int count,
                 NodalField const& field, Records const& records, int first_plane);

/// What multiplies the basis functions.
enum class Integrand {
  terms,       ///< gives element vectors
  transposed,  ///< the transpose of the linear terms times the direction; gives element vectors
  matrix,      ///< the linear terms times each basis function; gives element matrices
  diagonal     ///< the same, but gives their diagonals
};

void integrate(Queue const& queue, BasisTables const& basis, int count, int components, int slots,
               Integrand integrand, Records const& records, double* elements);
}  // namespace trowel::fem::detail
