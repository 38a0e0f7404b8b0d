// Conservation laws du/dt + sum_k d f_k(u) / dx_k = s, and their boundary conditions. docs/dg.md lists the
// members that a type of your own needs.
#pragma once
#include <trowel/core/math.hpp>
#include <trowel/core/real3.hpp>
#include <trowel/dg/faces.hpp>

namespace trowel::dg {
/// The variables at one node, or their flux.
template <int Count, class T = double>
struct Values {
  static constexpr int size = Count;
  T data[Count];

  KOKKOS_FORCEINLINE_FUNCTION constexpr T& operator[](int i) { return data[i]; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr T const& operator[](int i) const { return data[i]; }
};

/// Along one axis, all waves travel between `velocity - sound` and `velocity + sound`.
struct WaveSpeeds {
  double velocity, sound;
};

template <int Dimension>
struct Advection {
  static constexpr int dimension = Dimension, variables = 1;
  Real3 velocity;

  KOKKOS_FUNCTION Values<1> flux(Values<1> const& u, int axis) const { return {{velocity[axis] * u[0]}}; }
  KOKKOS_FUNCTION WaveSpeeds wave_speeds(Values<1> const& /*u*/, int axis) const {
    return {velocity[axis], 0};
  }
  KOKKOS_FUNCTION double entropy(Values<1> const& u) const { return u[0] * u[0] / 2; }
};

/// An ideal gas. The variables are the density, the momentum along each axis, and the total energy.
template <int Dimension>
struct Euler {
  static constexpr int dimension = Dimension, variables = Dimension + 2;
  using Gas = Values<variables>;
  double gamma = 1.4;

  KOKKOS_FUNCTION Gas conserved(double density, Real3 const& velocity, double pressure) const {
    Gas u{{density}};
    u[dimension + 1] = pressure / (gamma - 1);
    for (int k = 0; k < dimension; ++k) {
      u[1 + k] = density * velocity[k];
      u[dimension + 1] += u[1 + k] * velocity[k] / 2;
    }
    return u;
  }

  KOKKOS_FUNCTION double pressure(Gas const& u) const {
    double momentum_squared = 0;
    for (int k = 0; k < dimension; ++k) momentum_squared += u[1 + k] * u[1 + k];
    return (gamma - 1) * (u[dimension + 1] - momentum_squared / (2 * u[0]));
  }

  KOKKOS_FUNCTION Gas flux(Gas const& u, int axis) const {
    double const velocity = u[1 + axis] / u[0], p = pressure(u);
    Gas f{};
    for (int v = 0; v < variables; ++v) f[v] = velocity * u[v] + (v == 1 + axis ? p : 0);
    f[dimension + 1] += velocity * p;
    return f;
  }

  KOKKOS_FUNCTION WaveSpeeds wave_speeds(Gas const& u, int axis) const {
    return {u[1 + axis] / u[0], math::sqrt(gamma * pressure(u) / u[0])};
  }

  KOKKOS_FUNCTION bool is_physical(Gas const& u) const { return u[0] > 0 && pressure(u) > 0; }

  KOKKOS_FUNCTION double entropy(Gas const& u) const {
    return -u[0] * (math::log(pressure(u)) - gamma * math::log(u[0])) / (gamma - 1);
  }
};

/// The boundary condition whose outer state is `formula(x, time)`.
template <class Formula>
struct Dirichlet {
  Formula formula;

  template <int Count>
  KOKKOS_FUNCTION Values<Count> operator()(Values<Count> const& /*inner*/, Real3 const& x, double time,
                                           int /*face*/) const {
    return formula(x, time);
  }
};

template <class Formula>
Dirichlet(Formula) -> Dirichlet<Formula>;

/// A slip wall, for equations whose variable 1 + k is the momentum along axis k: the outer state is the inner
/// one's mirror image.
struct Wall {
  template <int Count>
  KOKKOS_FUNCTION Values<Count> operator()(Values<Count> inner, Real3 const& /*x*/, double /*time*/,
                                           int face) const {
    static_assert(Count > 1, "trowel::dg::Wall: these equations have no momentum to reflect");
    for (int v = 1; v < Count; ++v) inner[v] = v == 1 + axis_of(face) ? -inner[v] : inner[v];
    return inner;
  }
};
}  // namespace trowel::dg
