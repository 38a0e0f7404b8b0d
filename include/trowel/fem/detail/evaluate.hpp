// One call of a point function: from the reference cell to the mesh, and its terms back.
#pragma once
#include <trowel/fem/point.hpp>

namespace trowel::fem::detail {
template <Mode M, int SlotCount>
using ScalarFor = std::conditional_t<M == Mode::directional, Dual<double, 1>,
                                     std::conditional_t<M == Mode::linear, Dual<double, SlotCount>, double>>;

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

/// The elements of a team's cells, from the place `first` on. The last team repeats the last element. A CPU
/// looks them up beforehand, which leaves its vector loops without a branch.
class TeamElements {
 public:
  KOKKOS_FORCEINLINE_FUNCTION TeamElements(Elements const& all, int first) : all_(all), first_(first) {
    for (int cell = 0; !on_gpu && cell < pack_size; ++cell) pack_[cell] = all[place(cell)];
  }

  KOKKOS_FORCEINLINE_FUNCTION bool holds(int cell) const { return first_ + cell < all_.count; }
  KOKKOS_FORCEINLINE_FUNCTION int place(int cell) const { return math::min(first_ + cell, all_.count - 1); }
  KOKKOS_FORCEINLINE_FUNCTION int operator[](int cell) const {
    return on_gpu ? all_[place(cell)] : pack_[cell];
  }

 private:
  Elements const& all_;
  int first_, pack_[pack_size];
};

template <class P>
KOKKOS_FORCEINLINE_FUNCTION void set_place(P& p, Batch const& batch, int place, int element, int point) {
  p.group = batch.groups[element];
  p.cell = batch.first_cell + element;
  p.point = point;
  p.sources = batch.sources;
  p.sources.first_auxiliary = &batch.records.at(place, 0, point);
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

/// A point's share of the integral of `function`; 0 for one that returns nothing.
template <class Function, class P>
KOKKOS_FORCEINLINE_FUNCTION double weighted_value(Function const& function, P const& p) {
  if constexpr (std::is_void_v<decltype(function(p))>) {
    function(p);
    return 0;
  } else {
    return p.weight * function(p);
  }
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
