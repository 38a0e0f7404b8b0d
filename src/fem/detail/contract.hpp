// Between nodes and quadrature points, for any element: by sum factorisation where the basis is a product.
#pragma once
#include <trowel/fem/detail/batch.hpp>

namespace trowel::fem::detail {
/// Fills the planes of `field` from `first_plane` on. Unknowns that `is_zero` marks are read as 0.
void interpolate(Queue const& queue, Field const& field, Elements const& elements, Records const& records,
                 int first_plane, unsigned char const* is_zero = nullptr);

/// From the terms in the batch's records, which multiply `slots` slots of a test function, to its results.
void integrate(Queue const& queue, Batch const& batch, int slots);
}  // namespace trowel::fem::detail
