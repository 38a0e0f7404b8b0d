// Two-point fluxes, chosen at run time. All lanes and threads choose alike, so the choice costs next to
// nothing.
#pragma once
#include <trowel/dg/detail/euler_physics.hpp>

namespace trowel::dg::detail {
/// One of `symmetric_fluxes`.
template <class P, class Node>
KOKKOS_FORCEINLINE_FUNCTION typename P::Conserved symmetric_flux(P const& physics, Flux kind,
                                                                 Node const& left, Node const& right,
                                                                 int axis) {
  using E = typename P::Equations;
  if constexpr (offers<EulerMembers, E>) {
    if (is_among(kind, euler_fluxes)) return physics.split_flux(kind, left, right, axis);
  }
  if constexpr (offers<OwnSymmetricFlux, E>) {
    auto const own = [&](auto const& l, auto const& r) {
      return physics.equations.own_symmetric_flux(l, r, axis);
    };
    if (kind == Flux::own_symmetric) {
      return lane_by_lane<E::variables, typename P::Scalar>(own, physics.conserved(left),
                                                            physics.conserved(right));
    }
  }
  auto mean = physics.flux(left, axis);
  auto const other = physics.flux(right, axis);
  TROWEL_UNROLL
  for (int v = 0; v < E::variables; ++v) mean[v] = 0.5 * (mean[v] + other[v]);
  return mean;
}

/// One of `dissipative_fluxes`: each is a mean of the two fluxes, less a multiple of the jump.
template <class P, class Node>
KOKKOS_FORCEINLINE_FUNCTION typename P::Conserved dissipative_flux(P const& physics, Flux kind,
                                                                   Node const& left, Node const& right,
                                                                   int axis) {
  using T = typename P::Scalar;
  auto const l = physics.speeds(left, axis), r = physics.speeds(right, axis);
  T left_share = broadcast<T>(0.5), viscosity;
  if (kind == Flux::llf) {
    viscosity = 0.5 * lane_max(lane_abs(l[0]) + l[1], lane_abs(r[0]) + r[1]);
  } else if (kind == Flux::llf_naive) {
    viscosity = 0.5 * (lane_max(lane_abs(l[0]), lane_abs(r[0])) + lane_max(l[1], r[1]));
  } else {
    T const up = lane_max(T{}, lane_max(l[0] + l[1], r[0] + r[1]));
    T const down = lane_max(T{}, lane_max(l[1] - l[0], r[1] - r[0]));
    // Where no wave moves, the flux is the central one.
    left_share = (up + down > 0.0 ? up : left_share) / (up + down > 0.0 ? up + down : broadcast<T>(1));
    viscosity = left_share * down;
  }
  auto f = physics.flux(left, axis);
  auto const right_flux = physics.flux(right, axis);
  auto const left_u = physics.conserved(left), right_u = physics.conserved(right);
  TROWEL_UNROLL
  for (int v = 0; v < P::Equations::variables; ++v) {
    f[v] = left_share * f[v] + (1.0 - left_share) * right_flux[v] - viscosity * (right_u[v] - left_u[v]);
  }
  return f;
}

template <class P, class Node>
KOKKOS_FORCEINLINE_FUNCTION typename P::Conserved two_point_flux(P const& physics, Flux kind,
                                                                 Node const& left, Node const& right,
                                                                 int axis) {
  using E = typename P::Equations;
  if (is_among(kind, dissipative_fluxes)) return dissipative_flux(physics, kind, left, right, axis);
  if constexpr (offers<OwnFlux, E>) {
    auto const own = [&](auto const& l, auto const& r) { return physics.equations.own_flux(l, r, axis); };
    if (kind == Flux::own) {
      return lane_by_lane<E::variables, typename P::Scalar>(own, physics.conserved(left),
                                                            physics.conserved(right));
    }
  }
  return symmetric_flux(physics, kind, left, right, axis);
}
}  // namespace trowel::dg::detail
