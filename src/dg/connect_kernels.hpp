// From the sorted keys of a balanced tree to its faces.
#pragma once
#include <trowel/dg/tree.hpp>

namespace trowel::dg::detail {
/// Mortars and boundary faces are counted together: the mortars in the upper half of one integer.
inline constexpr std::int64_t one_mortar = std::int64_t{1} << 32;

/// Counts the faces that lie against an element two or more levels coarser.
struct CountImbalanceKernel {
  static constexpr char const* label = "trowel::dg::count_imbalance";
  Domain domain;
  Span<CellKey const> keys;

  KOKKOS_FUNCTION void operator()(std::int64_t element, std::int64_t& count) const {
    MortonCurve const curve{domain.dimension};
    CellKey const cell = keys(element);
    for (int face = 0; face < 2 * domain.dimension; ++face) {
      if (!domain.periodic[axis_of(face)] && curve.is_on_border(cell, face)) continue;
      int const other =
          find_element(keys.data(), keys.extent_int(0), curve.across(cell, face), static_cast<int>(element));
      count += MortonCurve::level(keys(other)) < MortonCurve::level(cell) - 1;
    }
  }
};

struct FindNeighborsKernel {
  static constexpr char const* label = "trowel::dg::find_neighbors";
  Domain domain;
  Span<CellKey const> keys;
  Span<Neighbor> neighbors;

  KOKKOS_FUNCTION Neighbor look_across(int element, int face) const {
    MortonCurve const curve{domain.dimension};
    CellKey const cell = keys(element);
    if (!domain.periodic[axis_of(face)] && curve.is_on_border(cell, face)) {
      return {0, FaceKind::boundary, 0};
    }
    if (domain.dimension == 1) {
      int const count = keys.extent_int(0);
      return {(element + (is_upper(face) ? 1 : count - 1)) % count, FaceKind::interface, 0};
    }
    int const other = find_element(keys.data(), keys.extent_int(0), curve.across(cell, face), element);
    int const jump = MortonCurve::level(keys(other)) - MortonCurve::level(cell);
    return {other, jump == 0 ? FaceKind::interface : jump > 0 ? FaceKind::large : FaceKind::small, 0};
  }

  KOKKOS_FUNCTION void operator()(std::int64_t element, std::int64_t& counts) const {
    for (int face = 0; face < 2 * domain.dimension; ++face) {
      Neighbor const across = look_across(static_cast<int>(element), face);
      neighbors(2 * domain.dimension * element + face) = across;
      counts += across.kind == FaceKind::large ? one_mortar : across.kind == FaceKind::boundary;
    }
  }
};

/// Numbers the mortars and boundary faces, and points `neighbors` at them.
struct ListFacesKernel {
  static constexpr char const* label = "trowel::dg::list_faces";
  MortonCurve curve;
  Span<CellKey const> keys;
  Span<Neighbor> neighbors;
  Span<Mortar> mortars;
  Span<BoundaryFace> boundaries;

  KOKKOS_FUNCTION Neighbor& neighbor(int element, int face) const {
    return neighbors(2 * curve.dimension * element + face);
  }

  KOKKOS_FUNCTION void list_mortar(int index, int large, int face) const {
    CellKey const parent = curve.across(keys(large), face);
    int const axis = axis_of(face), below = (1 << axis) - 1;
    int small = neighbor(large, face).index;
    mortars(index) = {large, face, {-1, -1, -1, -1}};
    neighbor(large, face).index = index;
    for (int position = 0; position < small_face_count(curve.dimension); ++position) {
      int const child = (position & below) | (is_upper(face) ? 0 : 1 << axis) | (position & ~below) << 1;
      small = find_element(keys.data(), keys.extent_int(0), curve.child(parent, child), small);
      mortars(index).small[position] = small;
      // The small element's own thread reads `kind` meanwhile, so that member is not written.
      neighbor(small, opposite(face)).index = index;
      neighbor(small, opposite(face)).position = static_cast<std::uint8_t>(position);
    }
  }

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& counts, bool is_final) const {
    int const element = static_cast<int>(i);
    for (int face = 0; face < 2 * curve.dimension; ++face) {
      FaceKind const kind = neighbor(element, face).kind;
      if (kind == FaceKind::large) {
        if (is_final) list_mortar(static_cast<int>(counts / one_mortar), element, face);
        counts += one_mortar;
      } else if (kind == FaceKind::boundary) {
        if (is_final) {
          neighbor(element, face).index = static_cast<int>(counts % one_mortar);
          boundaries(counts % one_mortar) = {element, face};
        }
        ++counts;
      }
    }
  }
};
}  // namespace trowel::dg::detail
