#pragma once
#include <trowel/dg/faces.hpp>

namespace trowel::dg::detail {
/// Where a face's nodes lie in an element with n nodes to a direction: node (i, j) of the face is the
/// element's node `first + i * along_i + j * along_j`.
struct FaceNodes {
  int first, along_i, along_j;

  KOKKOS_FUNCTION constexpr FaceNodes(int face, int n)
      : first(is_upper(face) ? (n - 1) * stride(axis_of(face), n) : 0),
        along_i(axis_of(face) == 0 ? n : 1),
        along_j(axis_of(face) == 2 ? n : n * n) {}

  /// From a node to the next along `axis`.
  KOKKOS_FUNCTION static constexpr int stride(int axis, int n) {
    return axis == 0 ? 1 : axis == 1 ? n : n * n;
  }

  KOKKOS_FUNCTION constexpr int operator()(int i, int j) const { return first + i * along_i + j * along_j; }
};
}  // namespace trowel::dg::detail
