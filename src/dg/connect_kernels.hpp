// From the sorted keys of a balanced tree to its faces.
#pragma once
#include <trowel/dg/tree.hpp>

namespace trowel::detail {
/// Mortars and boundary faces are counted together: the mortars in the upper half of one integer.
inline constexpr std::int64_t one_mortar = std::int64_t{1} << 32;

struct FindNeighborsKernel {
  static constexpr char const* label = "trowel::dg::find_neighbors";
  dg::Domain domain;
  Span<CellKey const> keys;
  Span<dg::Neighbor> neighbors;

  KOKKOS_FUNCTION dg::Neighbor look_across(int element, int face) const {
    MortonCurve const curve{domain.dimension};
    CellKey const cell = keys(element);
    if (!domain.periodic[dg::axis_of(face)] && curve.is_on_border(cell, face)) {
      return {0, dg::FaceKind::boundary, 0};
    }
    if (domain.dimension == 1) {
      int const count = keys.extent_int(0);
      return {(element + (dg::is_upper(face) ? 1 : count - 1)) % count, dg::FaceKind::interface, 0};
    }
    int const other = find_element(keys.data(), keys.extent_int(0), curve.across(cell, face), element);
    int const jump = MortonCurve::level(keys(other)) - MortonCurve::level(cell);
    return {other, jump == 0 ? dg::FaceKind::interface : jump > 0 ? dg::FaceKind::large : dg::FaceKind::small, 0};
  }

  KOKKOS_FUNCTION void operator()(std::int64_t element, std::int64_t& counts) const {
    for (int face = 0; face < 2 * domain.dimension; ++face) {
      dg::Neighbor const across = look_across(static_cast<int>(element), face);
      neighbors(2 * domain.dimension * element + face) = across;
      counts += across.kind == dg::FaceKind::large ? one_mortar : across.kind == dg::FaceKind::boundary;
    }
  }
};

/// Numbers the mortars and boundary faces, and points `neighbors` at them.
struct ListFacesKernel {
  static constexpr char const* label = "trowel::dg::list_faces";
  MortonCurve curve;
  Span<CellKey const> keys;
  Span<dg::Neighbor> neighbors;
  Span<dg::Mortar> mortars;
  Span<dg::BoundaryFace> boundaries;

  KOKKOS_FUNCTION dg::Neighbor& neighbor(int element, int face) const {
    return neighbors(2 * curve.dimension * element + face);
  }

  KOKKOS_FUNCTION void list_mortar(int index, int large, int face) const {
    CellKey const parent = curve.across(keys(large), face);
    int const axis = dg::axis_of(face), below = (1 << axis) - 1;
    int small = neighbor(large, face).index;
    mortars(index) = {large, face, {-1, -1, -1, -1}};
    neighbor(large, face).index = index;
    for (int position = 0; position < dg::small_face_count(curve.dimension); ++position) {
      int const child = (position & below) | (dg::is_upper(face) ? 0 : 1 << axis) | (position & ~below) << 1;
      small = find_element(keys.data(), keys.extent_int(0), curve.child(parent, child), small);
      mortars(index).small[position] = small;
      // The small element's own thread reads `kind` meanwhile, so that member is not written.
      neighbor(small, dg::opposite(face)).index = index;
      neighbor(small, dg::opposite(face)).position = static_cast<std::uint8_t>(position);
    }
  }

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& counts, bool is_final) const {
    int const element = static_cast<int>(i);
    for (int face = 0; face < 2 * curve.dimension; ++face) {
      dg::FaceKind const kind = neighbor(element, face).kind;
      if (kind == dg::FaceKind::large) {
        if (is_final) list_mortar(static_cast<int>(counts / one_mortar), element, face);
        counts += one_mortar;
      } else if (kind == dg::FaceKind::boundary) {
        if (is_final) {
          neighbor(element, face).index = static_cast<int>(counts % one_mortar);
          boundaries(counts % one_mortar) = {element, face};
        }
        ++counts;
      }
    }
  }
};
}  // namespace trowel::detail
