// How elements meet. Face 2 k of an element is its lower one along axis k, and face 2 k + 1 its upper one.
#pragma once
#include <trowel/dg/detail/namespace.hpp>

#include <Kokkos_Macros.hpp>

#include <cstdint>

namespace trowel::dg {
KOKKOS_FUNCTION constexpr int axis_of(int face) { return face >> 1; }
KOKKOS_FUNCTION constexpr bool is_upper(int face) { return (face & 1) != 0; }
KOKKOS_FUNCTION constexpr int opposite(int face) { return face ^ 1; }

/// The small faces of a mortar.
KOKKOS_FUNCTION constexpr int small_face_count(int dimension) { return 1 << (dimension - 1); }

/// A face of a large element against the faces of two (2D) or four (3D) elements of half its edge.
struct Mortar {
  int large;
  int face;  ///< of the large element
  /// Bit 0 of the position is set in the upper half along the face's first axis, bit 1 along its second.
  int small[4];
};

struct BoundaryFace {
  int element, face;
};

enum class FaceKind : std::uint8_t {
  interface,  ///< conforming; in 1D also a jump in level
  boundary,
  large,  ///< the large side of a mortar
  small,  ///< a small side of a mortar
};

/// What lies across a face of an element.
struct Neighbor {
  int index;  ///< of the other element, the boundary face or the mortar, by `kind`
  FaceKind kind;
  std::uint8_t position;  ///< of a small side in its mortar
};
}  // namespace trowel::dg
