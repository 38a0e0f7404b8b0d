// The initial conditions and the source that a case can name. They are those of Trixi.jl's examples.
#pragma once
#include <dg/case.hpp>
#include <trowel/dg/equations.hpp>

namespace trowel::dg_program {
inline constexpr double pi = 3.141592653589793;

struct SineWave {
  Real3 velocity;

  KOKKOS_FUNCTION dg::Values<1> operator()(Real3 const& x, double time) const {
    Real3 const origin = x - time * velocity;
    return {{1 + math::sin(pi * (origin.x + origin.y + origin.z)) / 2}};
  }
};

template <int Dimension>
struct GasFormula {
  using Gas = dg::Values<Dimension + 2>;
  dg::Euler<Dimension> euler;
  Start start;

  KOKKOS_FUNCTION Gas manufactured(Real3 const& x, double time) const {
    double const q = 2 + 0.1 * math::sin(pi * (x.x + x.y + x.z - time));
    Gas u{};
    for (int v = 0; v <= Dimension; ++v) u[v] = q;
    u[Dimension + 1] = q * q;
    return u;
  }

  KOKKOS_FUNCTION Gas blast_wave(Real3 const& x, double outer_pressure) const {
    // In 1D a node lies one ulp from 0, where the square underflows.
    double const r = Dimension == 1 ? math::abs(x.x) : math::sqrt(dot(x, x));
    if (r > 0.5) return euler.conserved(1, {}, outer_pressure);
    Real3 const at_center = Dimension == 3 ? Real3{0, 0, 1} : Real3{Dimension == 1 ? -1.0 : 1.0};
    return euler.conserved(1.1691, 0.1882 * (r > 0 ? x / r : at_center), 1.245);
  }

  KOKKOS_FUNCTION Gas vortex(Real3 const& x) const {
    double const gamma = euler.gamma, q = 5 / (2 * pi) * math::exp((1 - dot(x, x)) / 2);
    double const theta = 1 - (gamma - 1) * q * q / (50 * gamma), density = math::pow(theta, 1 / (gamma - 1));
    return euler.conserved(density, {1 - q * x.y, 1 + q * x.x}, 25 * theta * density);
  }

  KOKKOS_FUNCTION Gas blob(Real3 const& x) const {
    double const r = math::hypot(x.x + 15, x.y), wind = 3.2 * math::sqrt(10.0), sound = wind / 2.7;
    double const inside = (math::tanh(2 * (r + 1)) - math::tanh(2 * (r - 1))) / 2;
    return euler.conserved(1 + 9 * inside, {wind * (1 - inside)}, sound * sound / euler.gamma);
  }

  KOKKOS_FUNCTION Gas taylor_green(Real3 const& x) const {
    Real3 const velocity{math::sin(x.x) * math::cos(x.y), -math::cos(x.x) * math::sin(x.y)};
    double const swell = (math::cos(2 * x.x) + math::cos(2 * x.y)) * (math::cos(2 * x.z) + 2) / 16;
    return euler.conserved(1, math::cos(x.z) * velocity, 100 / euler.gamma + swell);
  }

  KOKKOS_FUNCTION Gas operator()(Real3 const& x, double time) const {
    if (start == Start::manufactured) return manufactured(x, time);
    if (Dimension == 2 && start == Start::vortex) return vortex(x);
    if (Dimension == 2 && start == Start::blob) return blob(x);
    if (Dimension == 3 && start == Start::taylor_green) return taylor_green(x);
    return blast_wave(x, start == Start::blast_wave ? 0.001 : 1);
  }
};

/// What makes the manufactured state a solution.
template <int Dimension>
struct ManufacturedSource {
  using Gas = dg::Values<Dimension + 2>;
  double gamma;

  KOKKOS_FUNCTION Gas operator()(Gas const& /*u*/, Real3 const& x, double time) const {
    double const phase = pi * (x.x + x.y + x.z - time), q = 2 + 0.1 * math::sin(phase);
    double const slope = 0.1 * pi * math::cos(phase),
                 pressure_factor = (gamma - 1) * (2 * q - Dimension / 2.0);
    Gas source{{(Dimension - 1) * slope}};
    for (int k = 1; k <= Dimension; ++k) source[k] = (Dimension - 1 + pressure_factor) * slope;
    source[Dimension + 1] = (2 * (Dimension - 1) * q + Dimension * pressure_factor) * slope;
    return source;
  }
};
}  // namespace trowel::dg_program
