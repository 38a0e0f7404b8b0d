// Where in a mixed cell each material lies: behind a plane, as in Youngs's volume-of-fluid method.
#pragma once
#include <hydro/grid.hpp>
#include <trowel/materials.hpp>

namespace trowel::hydro {
/// The direction in which a material's fraction grows, from the 3, 9 or 27 cells around `cell`.
KOKKOS_INLINE_FUNCTION Real3 fraction_gradient(Grid const& grid, CellRange const& cells,
                                               FieldView<double> const& fraction, int cell, int material) {
  Real3 gradient;
  int const stencil = grid.dimension == 1 ? 3 : grid.dimension == 2 ? 9 : 27;
  for (int point = 0; point < stencil; ++point) {
    int other = cell, weight = 1;
    Real3 direction;
    for (int d = 0, digits = point; d < grid.dimension; ++d, digits /= 3) {
      int const step = digits % 3 - 1;
      direction[d] = step;
      if (step == 0) {
        weight *= 2;
      } else {
        other = grid.axes[d].neighbour(other, step > 0);
      }
    }
    if (Slot const slot = cells[other].find_material(material)) {
      gradient += weight * fraction(slot) * direction;
    }
  }
  return gradient;
}

/// The area of the unit square in which a x + b y < level, for a, b >= 0.
KOKKOS_INLINE_FUNCTION double area_below(double a, double b, double level) {
  double const small = math::min(a, b), large = math::max(a, b), rest = a + b - level;
  if (level <= 0) return 0;
  if (rest <= 0) return 1;
  if (level < small) return level * level / (2 * a * b);
  if (rest < small) return 1 - rest * rest / (2 * a * b);
  return (level - small / 2) / large;
}

/// The inverse of area_below.
KOKKOS_INLINE_FUNCTION double level_for(double a, double b, double area) {
  double const small = math::min(a, b), large = math::max(a, b), lesser = math::min(area, 1 - area);
  double const level =
      2 * large * lesser < small ? math::sqrt(2 * a * b * lesser) : large * lesser + small / 2;
  return area < 0.5 ? level : a + b - level;
}

/// The share of a cell that a material fills within `depth` cell widths of one face.
/// In 3D the plane's two tilts across the axis count as one.
KOKKOS_INLINE_FUNCTION double share_near_face(double fraction, Real3 gradient, int axis, int side,
                                              double depth) {
  bool const faces_material = outward(side) * gradient[axis] > 0;
  double const along = math::abs(gradient[axis]);
  if (along == 0) return depth * fraction;
  gradient[axis] = 0;
  double const a = along / (along + math::sqrt(dot(gradient, gradient))), b = 1 - a;
  double const level = level_for(a, b, fraction);
  return depth * area_below(a * depth, b, faces_material ? level : level - a * (1 - depth));
}
}  // namespace trowel::hydro
