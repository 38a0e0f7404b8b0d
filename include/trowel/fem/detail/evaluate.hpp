// One call of a point function: from the reference cell to the mesh, and its terms back.
#pragma once
#include <trowel/fem/point.hpp>

namespace trowel::fem::detail {
template <Mode M, int Slots>
using ScalarFor = std::conditional_t<M == Mode::directional, Dual<double, 1>,
                                     std::conditional_t<M == Mode::linear, Dual<double, Slots>, double>>;

template <int Components, class Entries>
KOKKOS_FORCEINLINE_FUNCTION auto& component(Entries& entries, [[maybe_unused]] int c) {
  if constexpr (Components == 1) {
    return entries;
  } else {
    return entries[c];
  }
}

/// One component of a field on the reference cell.
template <class T, int Dim>
struct Jet {
  T value;
  Vector<T, Dim> slope;

  KOKKOS_FORCEINLINE_FUNCTION T const& operator[](int slot) const {
    return slot == 0 ? value : slope[slot - 1];
  }
};

template <class P>
KOKKOS_FORCEINLINE_FUNCTION void set_place(P& p, Batch const& batch, int element, int point) {
  Records const& records = batch.records;
  p.group = batch.groups[element];
  p.cell = batch.first_cell + element;
  p.point = point;
  p.sources = {batch.parameters, batch.seeded_parameter, &records.at(element, records.auxiliary, point),
               records.points * pack_size, records.slots * records.points * pack_size};
}

/// Row a of `tangents` is the derivative of the position along the reference axis a.
template <class T, int Dim, int Components>
KOKKOS_FORCEINLINE_FUNCTION void set_geometry(Point<T, Dim, Components>& p,
                                              Tensor<double, Dim> const& tangents, double weight) {
  Tensor<double, Dim> const normals = cofactors(tangents);
  double const determinant = dot(tangents[0], normals[0]);
  p.inverse_jacobian = (1 / determinant) * normals;
  p.weight = weight * math::abs(determinant);
}

/// Sets component `c`. Its derivatives are those of `direction` in the directional mode; in the linear mode
/// they are in its own slots, if it is the `trial` component.
template <Mode M, class T, int Dim, int Components>
KOKKOS_FORCEINLINE_FUNCTION void set_unknown(Point<T, Dim, Components>& p, int c, Jet<double, Dim> const& u,
                                             [[maybe_unused]] Jet<double, Dim> const& direction,
                                             [[maybe_unused]] bool is_trial) {
  T& value = component<Components>(p.u, c);
  Vector<T, Dim>& gradient = component<Components>(p.grad_u, c);
  Vector<double, Dim> const slope = dot(u.slope, p.inverse_jacobian);
  value = u.value;
  TROWEL_UNROLL
  for (int d = 0; d < Dim; ++d) gradient[d] = slope[d];
  if constexpr (M == Mode::directional) {
    Vector<double, Dim> const change = dot(direction.slope, p.inverse_jacobian);
    value.derivative(0) = direction.value;
    TROWEL_UNROLL
    for (int d = 0; d < Dim; ++d) gradient[d].derivative(0) = change[d];
  } else if constexpr (M == Mode::linear) {
    value.derivative(0) = is_trial ? 1 : 0;
    TROWEL_UNROLL
    for (int k = 0; k < Dim * Dim; ++k) {
      gradient[k % Dim].derivative(1 + k / Dim) = is_trial ? p.inverse_jacobian[k / Dim][k % Dim] : 0;
    }
  }
}

/// The factors of a test function's slots in the residual of component `c`.
template <class T, int Dim, int Components, class Flux, class Source>
KOKKOS_FORCEINLINE_FUNCTION Jet<T, Dim> pull_back(Point<T, Dim, Components> const& p,
                                                  Terms<Flux, Source> const& terms, int c) {
  auto const flux = p.weight * component<Components>(terms.flux, c);
  Jet<T, Dim> factors;
  factors.value = -p.weight * component<Components>(terms.source, c);
  TROWEL_UNROLL
  for (int a = 0; a < Dim; ++a) factors.slope[a] = dot(p.inverse_jacobian[a], flux);
  return factors;
}

/// A plain number itself, or a Dual's derivative in the trial function's `slot`.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION double wanted(T const& x, [[maybe_unused]] int slot = 0) {
  if constexpr (ad::is_dual<T>) {
    return x.derivative(slot);
  } else {
    return x;
  }
}
}  // namespace trowel::fem::detail
