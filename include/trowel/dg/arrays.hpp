// The arrays of the module. With n = degree + 1 Gauss-Lobatto nodes to a direction, node (i, j, k) of an
// element has the number i + n (j + n k). A face numbers its nodes likewise, by the axes that lie in it.
#pragma once
#include <trowel/core/spaces.hpp>

namespace trowel::dg {
/// (element, node, variable)
using State = Kokkos::View<double***, Kokkos::LayoutRight>;
using ConstState = State::const_type;

/// (mortar, small face, node of that face, variable)
using MortarValues = Kokkos::View<double****, Kokkos::LayoutRight>;
using ConstMortarValues = MortarValues::const_type;

/// (mortar, node of its large face, variable)
using FaceValues = State;

/// The nodes of an element; with `dimension` - 1, those of a face.
KOKKOS_FUNCTION constexpr int node_count(int dimension, int degree) {
  int count = 1;
  for (int axis = 0; axis < dimension; ++axis) count *= degree + 1;
  return count;
}
}  // namespace trowel::dg
