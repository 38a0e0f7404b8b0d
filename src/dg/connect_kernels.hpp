// From the sorted keys of a balanced tree to its faces.
#pragma once
#include <trowel/dg/tree.hpp>

namespace trowel::dg::detail {
/// Two things are counted at once, one of them in the upper half of the integer.
inline constexpr std::int64_t one_upper = std::int64_t{1} << 32;

/// Counts the faces that lie against an element two or more levels coarser, or against one that is no ghost,
/// which cannot happen in a balanced tree either.
struct CountImbalanceKernel {
  static constexpr char const* label = "trowel::dg::count_imbalance";
  Domain domain;
  Leaves leaves;

  KOKKOS_FUNCTION void operator()(std::int64_t element, std::int64_t& count) const {
    CellKey const cell = leaves.keys(element);
    for (int face = 0; face < 2 * domain.dimension; ++face) {
      if (!domain.periodic[axis_of(face)] && leaves.curve.is_on_border(cell, face)) continue;
      int const other = leaves.find(leaves.curve.facing(cell, face, 0), static_cast<int>(element));
      count +=
          other == Leaves::unknown || MortonCurve::level(leaves.keys(other)) < MortonCurve::level(cell) - 1;
    }
  }
};

/// What one side of a face has to count or to list, so that each rank does that once.
enum class Duty : std::uint8_t {
  none,
  interface,
  boundary,
  inner_mortar,
  shared_mortar_as_large,
  shared_mortar_as_small  ///< the first own one, where the large element is a ghost
};

struct Faces {
  Leaves leaves;
  Span<Neighbor> neighbors;

  KOKKOS_FUNCTION int to_an_element() const { return 2 * leaves.curve.dimension; }
  KOKKOS_FUNCTION Neighbor& neighbor(int element, int face) const {
    return neighbors(to_an_element() * element + face);
  }

  /// Reads only the neighbour's `kind`, since other threads may be writing the rest.
  KOKKOS_FUNCTION Duty duty(int element, int face) const {
    FaceKind const kind = neighbor(element, face).kind;
    if (kind == FaceKind::boundary) return Duty::boundary;
    if (kind == FaceKind::interface) return is_upper(face) ? Duty::interface : Duty::none;
    MortonCurve const curve = leaves.curve;
    CellKey const cell = leaves.keys(element);
    if (kind == FaceKind::large) {
      int const last = small_face_count(curve.dimension) - 1;
      return leaves.owns(curve.facing(cell, face, 0)) && leaves.owns(curve.facing(cell, face, last))
                 ? Duty::inner_mortar
                 : Duty::shared_mortar_as_large;
    }
    CellKey const large = curve.across(curve.parent(cell), face);
    int const position = curve.position_in_face(cell, face);
    bool const is_first = position == 0 || !leaves.owns(curve.facing(large, opposite(face), position - 1));
    return !leaves.owns(large) && is_first ? Duty::shared_mortar_as_small : Duty::none;
  }

  /// Fills in a mortar, and points its own elements at it. The search for the others starts from `near`.
  KOKKOS_FUNCTION void list_mortar(Span<Mortar> const& mortars, int index, int large, int face,
                                   int near) const {
    mortars(index) = {large, face, {-1, -1, -1, -1}};
    if (large < leaves.own_count) neighbor(large, face).index = index;
    for (int position = 0; position < small_face_count(leaves.curve.dimension); ++position) {
      int const small = leaves.find(leaves.curve.facing(leaves.keys(large), face, position), near);
      mortars(index).small[position] = small;
      if (small >= leaves.own_count) continue;
      neighbor(small, opposite(face)).index = index;
      neighbor(small, opposite(face)).position = static_cast<std::uint8_t>(position);
      near = small;
    }
  }
};

struct FindNeighborsKernel {
  static constexpr char const* label = "trowel::dg::find_neighbors";
  Domain domain;
  Faces faces;

  KOKKOS_FUNCTION Neighbor look_across(int element, int face) const {
    Leaves const& leaves = faces.leaves;
    CellKey const cell = leaves.keys(element);
    if (!domain.periodic[axis_of(face)] && leaves.curve.is_on_border(cell, face)) {
      return {0, FaceKind::boundary, 0};
    }
    int const other = leaves.find(leaves.curve.facing(cell, face, 0), element);
    int const jump =
        domain.dimension == 1 ? 0 : MortonCurve::level(leaves.keys(other)) - MortonCurve::level(cell);
    return {other, jump == 0 ? FaceKind::interface : jump > 0 ? FaceKind::large : FaceKind::small, 0};
  }

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    int const element = static_cast<int>(i);
    for (int face = 0; face < faces.to_an_element(); ++face) {
      faces.neighbor(element, face) = look_across(element, face);
    }
  }
};

struct CountDutiesKernel {
  static constexpr char const* label = "trowel::dg::count_faces";
  Faces faces;
  Duty upper, lower;

  KOKKOS_FUNCTION void operator()(std::int64_t element, std::int64_t& counts) const {
    for (int face = 0; face < faces.to_an_element(); ++face) {
      Duty const duty = faces.duty(static_cast<int>(element), face);
      counts += duty == upper ? one_upper : duty == lower;
    }
  }
};

/// Numbers the boundary faces and the mortars that have no ghost, and points the neighbours at them.
struct ListInnerFacesKernel {
  static constexpr char const* label = "trowel::dg::list_faces";
  Faces faces;
  Span<Mortar> mortars;
  Span<BoundaryFace> boundaries;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& counts, bool is_final) const {
    int const element = static_cast<int>(i);
    for (int face = 0; face < faces.to_an_element(); ++face) {
      Duty const duty = faces.duty(element, face);
      if (duty == Duty::inner_mortar) {
        if (is_final)
          faces.list_mortar(mortars, static_cast<int>(counts / one_upper), element, face, element);
        counts += one_upper;
      } else if (duty == Duty::boundary) {
        if (is_final) {
          faces.neighbor(element, face).index = static_cast<int>(counts % one_upper);
          boundaries(counts % one_upper) = {element, face};
        }
        ++counts;
      }
    }
  }
};

/// The same for the other mortars, from number `first` on.
struct ListSharedMortarsKernel {
  static constexpr char const* label = "trowel::dg::list_shared_mortars";
  Faces faces;
  Span<Mortar> mortars;
  int first;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& count, bool is_final) const {
    int const element = static_cast<int>(i);
    Leaves const& leaves = faces.leaves;
    for (int face = 0; face < faces.to_an_element(); ++face) {
      Duty const duty = faces.duty(element, face);
      if (duty != Duty::shared_mortar_as_large && duty != Duty::shared_mortar_as_small) continue;
      int const index = first + static_cast<int>(count++);
      if (!is_final) continue;
      bool const is_large = duty == Duty::shared_mortar_as_large;
      int const large =
          is_large ? element : leaves.find(leaves.curve.across(leaves.keys(element), face), element);
      faces.list_mortar(mortars, index, large, is_large ? face : opposite(face), element);
    }
  }
};
}  // namespace trowel::dg::detail
