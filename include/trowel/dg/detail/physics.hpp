// What the kernels know of the equations. A Physics turns conserved variables into a Node, which holds
// whatever is worth computing once, and evaluates fluxes from Nodes, for all lanes.
#pragma once
#include <trowel/dg/detail/lanes.hpp>
#include <trowel/dg/scheme.hpp>

#include <cfloat>
#include <type_traits>

namespace trowel::dg::detail {
template <template <class> class Use, class Equations, class = void>
inline constexpr bool offers = false;
template <template <class> class Use, class Equations>
inline constexpr bool offers<Use, Equations, std::void_t<Use<Equations>>> = true;

template <class E>
using ValuesOf = Values<E::variables>;
template <class E>
using OwnFlux = decltype(std::declval<E>().own_flux(ValuesOf<E>{}, ValuesOf<E>{}, 0));
template <class E>
using OwnSymmetricFlux = decltype(std::declval<E>().own_symmetric_flux(ValuesOf<E>{}, ValuesOf<E>{}, 0));
template <class E>
using OwnIndicator = decltype(std::declval<E>().indicator(ValuesOf<E>{}));
template <class E>
using PhysicalTest = decltype(std::declval<E>().is_physical(ValuesOf<E>{}));
template <class E>
using Entropy = decltype(std::declval<E>().entropy(ValuesOf<E>{}));

/// Euler, or a type derived from it that only adds members.
template <class E>
using EulerMembers =
    std::enable_if_t<std::is_same_v<decltype(&E::flux), decltype(&Euler<E::dimension>::flux)> &&
                     std::is_same_v<decltype(&E::wave_speeds), decltype(&Euler<E::dimension>::wave_speeds)> &&
                     std::is_same_v<decltype(&E::is_physical), decltype(&Euler<E::dimension>::is_physical)>>;

KOKKOS_FUNCTION constexpr unsigned flux_bit(Flux flux) { return 1U << static_cast<unsigned>(flux); }

inline constexpr unsigned dissipative_fluxes =
    flux_bit(Flux::llf) | flux_bit(Flux::llf_naive) | flux_bit(Flux::hll);
inline constexpr unsigned logarithmic_fluxes = flux_bit(Flux::ranocha) | flux_bit(Flux::chandrashekar);
inline constexpr unsigned euler_fluxes =
    logarithmic_fluxes | flux_bit(Flux::shima) | flux_bit(Flux::kennedy_gruber);
inline constexpr unsigned symmetric_fluxes =
    flux_bit(Flux::central) | euler_fluxes | flux_bit(Flux::own_symmetric);

KOKKOS_FUNCTION constexpr bool is_among(Flux flux, unsigned fluxes) { return (flux_bit(flux) & fluxes) != 0; }

template <class E>
inline constexpr unsigned fluxes_of = flux_bit(Flux::central) | dissipative_fluxes |
                                      (offers<EulerMembers, E> ? euler_fluxes : 0) |
                                      (offers<OwnFlux, E> ? flux_bit(Flux::own) : 0) |
                                      (offers<OwnSymmetricFlux, E> ? flux_bit(Flux::own_symmetric) : 0);

template <class E>
KOKKOS_FORCEINLINE_FUNCTION bool is_physical(E const& equations, ValuesOf<E> const& u) {
  bool is_good = true;
  for (int v = 0; v < E::variables; ++v) is_good = is_good && math::abs(u[v]) <= DBL_MAX;
  if constexpr (offers<PhysicalTest, E>) is_good = is_good && equations.is_physical(u);
  return is_good;
}

/// Any equations, through their members.
template <class E, class T>
struct GeneralPhysics {
  using Equations = E;
  using Scalar = T;
  using Conserved = Values<E::variables, T>;
  using Node = Conserved;
  E equations;

  KOKKOS_FORCEINLINE_FUNCTION Node node(Conserved const& u, bool /*with_logarithms*/) const { return u; }
  KOKKOS_FORCEINLINE_FUNCTION Conserved conserved(Node const& u) const { return u; }

  KOKKOS_FORCEINLINE_FUNCTION Conserved flux(Node const& u, int axis) const {
    return lane_by_lane<E::variables, T>([&](ValuesOf<E> const& one) { return equations.flux(one, axis); },
                                         u);
  }

  /// The velocity, and the speed of sound.
  KOKKOS_FORCEINLINE_FUNCTION Values<2, T> speeds(Node const& u, int axis) const {
    auto const of_one = [&](ValuesOf<E> const& one) {
      WaveSpeeds const waves = equations.wave_speeds(one, axis);
      return Values<2>{{waves.velocity, waves.sound}};
    };
    return lane_by_lane<2, T>(of_one, u);
  }

  /// 1 in the lanes that are not physical, else 0.
  KOKKOS_FORCEINLINE_FUNCTION T fault(Node const& u) const {
    return from_lanes<T>([&](int l) { return is_physical(equations, lane(u, l)) ? 0.0 : 1.0; });
  }

  KOKKOS_FORCEINLINE_FUNCTION T indicated(Conserved const& u, IndicatorVariable /*variable*/) const {
    return u[0];
  }
};
}  // namespace trowel::dg::detail
