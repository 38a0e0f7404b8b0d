#pragma once
#include <trowel/dg/faces.hpp>

#include <climits>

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

/// Where the mortars find the states on a face. A number below `own_count` is an element of `u`; the others
/// count through `received`, which holds single faces of other ranks' elements.
struct FaceStates {
  double const* u;
  double const* received = nullptr;
  int own_count = INT_MAX;

  /// `face_size` is the number of values on a face.
  KOKKOS_FORCEINLINE_FUNCTION double const* start(int number, int n, int face_size) const {
    return number < own_count ? u + std::int64_t{number} * (n * face_size)
                              : received + std::int64_t{number - own_count} * face_size;
  }

  /// A single face is laid out as an element's lowest layer of nodes.
  KOKKOS_FORCEINLINE_FUNCTION FaceNodes nodes(int number, int face, int n) const {
    return {number < own_count ? face : 4, n};
  }
};
}  // namespace trowel::dg::detail
