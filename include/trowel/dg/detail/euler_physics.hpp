#pragma once
#include <trowel/dg/detail/physics.hpp>

namespace trowel::dg::detail {
/// The Euler equations on primitive variables, so that a flux needs no logarithm and few divisions.
template <class E, class T>
struct EulerPhysics {
  static constexpr int d = E::dimension;
  /// A Node holds the density at 0 and the velocity from 1, and then these.
  static constexpr int p = d + 1, log_rho = d + 2, log_p = d + 3;
  using Equations = E;
  using Scalar = T;
  using Conserved = Values<d + 2, T>;
  using Node = Values<d + 4, T>;
  E equations;
  double over_gamma_minus_1 = 1 / (equations.gamma - 1);

  /// Component k of the unit vector along `axis`. A product with it keeps arrays in registers; an index would
  /// not.
  KOKKOS_FORCEINLINE_FUNCTION static double unit(int axis, int k) { return d == 1 || axis == k ? 1 : 0; }

  KOKKOS_FORCEINLINE_FUNCTION static T normal_velocity(Node const& w, int axis) {
    T velocity = unit(axis, 0) * w[1];
    TROWEL_UNROLL
    for (int k = 1; k < d; ++k) velocity += unit(axis, k) * w[1 + k];
    return velocity;
  }

  /// Of the velocities or momenta.
  template <class A, class B>
  KOKKOS_FORCEINLINE_FUNCTION static T half_dot(A const& a, B const& b) {
    T sum = a[1] * b[1];
    TROWEL_UNROLL
    for (int k = 1; k < d; ++k) sum += a[1 + k] * b[1 + k];
    return 0.5 * sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION Node node(Conserved const& u, bool with_logarithms) const {
    Node w;
    T const volume = 1.0 / u[0];
    w[0] = u[0];
    TROWEL_UNROLL
    for (int k = 1; k <= d; ++k) w[k] = u[k] * volume;
    w[p] = (equations.gamma - 1) * (u[d + 1] - half_dot(u, w));
    w[log_rho] = w[log_p] = T{};
    if (with_logarithms) {
      w[log_rho] = lane_log(w[0]);
      w[log_p] = lane_log(w[p]);
    }
    return w;
  }

  KOKKOS_FORCEINLINE_FUNCTION Conserved conserved(Node const& w) const {
    Conserved u;
    u[0] = w[0];
    TROWEL_UNROLL
    for (int k = 1; k <= d; ++k) u[k] = w[0] * w[k];
    u[d + 1] = over_gamma_minus_1 * w[p] + half_dot(u, w);
    return u;
  }

  KOKKOS_FORCEINLINE_FUNCTION Conserved flux(Node const& w, int axis) const {
    T const velocity = normal_velocity(w, axis);
    Conserved f = conserved(w);
    f[0] *= velocity;
    TROWEL_UNROLL
    for (int k = 0; k < d; ++k) f[1 + k] = f[1 + k] * velocity + unit(axis, k) * w[p];
    f[d + 1] = (f[d + 1] + w[p]) * velocity;
    return f;
  }

  KOKKOS_FORCEINLINE_FUNCTION Values<2, T> speeds(Node const& w, int axis) const {
    return {{normal_velocity(w, axis), lane_sqrt(equations.gamma * w[p] / w[0])}};
  }

  KOKKOS_FORCEINLINE_FUNCTION T fault(Node const& w) const {
    return w[0] > 0.0 && w[p] > 0.0 && w[0] + w[p] <= DBL_MAX ? T{} : broadcast<T>(1);
  }

  KOKKOS_FORCEINLINE_FUNCTION T indicated(Conserved const& u, IndicatorVariable variable) const {
    if (variable == IndicatorVariable::density) return u[0];
    T const product = (equations.gamma - 1) * (u[0] * u[d + 1] - half_dot(u, u));
    return variable == IndicatorVariable::pressure ? product / u[0] : product;
  }

  /// ln_mean(rho) and 1 / ln_mean(rho / p), with two divisions in all. Where the two values are close, the
  /// series of Ismail and Roe (2009) stands in for the difference of the logarithms.
  KOKKOS_FORCEINLINE_FUNCTION static Values<2, T> logarithmic_means(Node const& l, Node const& r) {
    T const rho_sum = l[0] + r[0], rho_jump = r[0] - l[0], log_rho_jump = r[log_rho] - l[log_rho];
    // rho / p of either side, times both pressures
    T const left = l[0] * r[p], right = r[0] * l[p], sum = left + right, jump = right - left;
    T const log_jump = log_rho_jump - (r[log_p] - l[log_p]);

    T const over_sums = 1.0 / (rho_sum * sum);
    T const rho_f = rho_jump * sum * over_sums, rho_z = rho_f * rho_f;
    T const f = jump * rho_sum * over_sums, z = f * f;
    T const rho_above = rho_z < 1e-4 ? rho_sum : rho_jump,
            rho_below = rho_z < 1e-4 ? series(rho_z) : log_rho_jump;
    T const above = z < 1e-4 ? series(z) : log_jump, below = z < 1e-4 ? sum : jump;
    T const over_belows = 1.0 / (rho_below * below);
    return {{rho_above * below * over_belows, l[p] * r[p] * above * rho_below * over_belows}};
  }

  KOKKOS_FORCEINLINE_FUNCTION static T series(T z) {
    return 2.0 + z * (2.0 / 3 + z * (2.0 / 5 + z * (2.0 / 7)));
  }

  /// One of `euler_fluxes`. They differ in the means of density and pressure, and in the flux of energy.
  KOKKOS_FORCEINLINE_FUNCTION Conserved split_flux(Flux kind, Node const& l, Node const& r, int axis) const {
    T const left_velocity = normal_velocity(l, axis), right_velocity = normal_velocity(r, axis);
    T const velocity = 0.5 * (left_velocity + right_velocity);
    T density, pressure = 0.5 * (l[p] + r[p]);
    T carried = half_dot(l, r);  // the energy that goes with a unit of mass
    T work = 0.5 * (l[p] * right_velocity + r[p] * left_velocity);
    if (is_among(kind, logarithmic_fluxes)) {
      auto const means = logarithmic_means(l, r);
      density = means[0];
      carried += over_gamma_minus_1 * means[1];
      if (kind == Flux::chandrashekar) {
        pressure = (l[0] + r[0]) * l[p] * r[p] / (l[0] * r[p] + r[0] * l[p]);
        work = pressure * velocity;
      }
    } else {
      density = 0.5 * (l[0] + r[0]);
      if (kind == Flux::shima) {
        work += over_gamma_minus_1 * pressure * velocity;
      } else {
        T const internal = over_gamma_minus_1 * (l[p] * r[0] + r[p] * l[0]) / (l[0] * r[0]);
        carried = 0.5 * (internal + half_dot(l, l) + half_dot(r, r));
        work = pressure * velocity;
      }
    }

    Conserved f;
    f[0] = density * velocity;
    TROWEL_UNROLL
    for (int k = 0; k < d; ++k) f[1 + k] = 0.5 * f[0] * (l[1 + k] + r[1 + k]) + unit(axis, k) * pressure;
    f[d + 1] = f[0] * carried + work;
    return f;
  }
};

template <class E, class T>
using Physics = std::conditional_t<offers<EulerMembers, E>, EulerPhysics<E, T>, GeneralPhysics<E, T>>;
}  // namespace trowel::dg::detail
