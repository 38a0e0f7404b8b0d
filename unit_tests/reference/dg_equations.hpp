// Equations and two-point fluxes, as they are published.
#pragma once
#include <algorithm>
#include <array>
#include <cmath>

namespace trowel::reference::dg {
enum class Flux { central, llf, llf_naive, hll, ranocha, shima, kennedy_gruber, chandrashekar };
enum class Indicated { density_pressure, pressure, density };

struct Waves {
  double velocity, sound;
};

inline double ln_mean(double a, double b) {
  double const z = (a - b) * (a - b) / ((a + b) * (a + b));
  return z < 1e-4 ? (a + b) / (2 + z * (2.0 / 3 + z * (2.0 / 5 + z * (2.0 / 7)))) : (b - a) / std::log(b / a);
}

template <int Dimension>
struct Euler {
  static constexpr int dimension = Dimension, variables = Dimension + 2;
  using State = std::array<double, variables>;
  double gamma = 1.4;

  struct Primitive {
    double rho, v[Dimension], p;
  };

  Primitive primitive(State const& u) const {
    Primitive w{u[0], {}, u[dimension + 1]};
    double const volume = 1 / u[0];
    for (int k = 0; k < dimension; ++k) {
      w.v[k] = u[1 + k] * volume;
      w.p -= u[1 + k] * w.v[k] / 2;
    }
    w.p *= gamma - 1;
    return w;
  }

  State flux(State const& u, int axis) const {
    Primitive const w = primitive(u);
    State f;
    for (int v = 0; v < variables; ++v) f[v] = u[v] * w.v[axis] + (v == 1 + axis ? w.p : 0);
    f[dimension + 1] += w.p * w.v[axis];
    return f;
  }

  Waves waves(State const& u, int axis) const {
    Primitive const w = primitive(u);
    return {w.v[axis], std::sqrt(gamma * w.p / w.rho)};
  }

  double indicated(State const& u, Indicated which) const {
    return (which == Indicated::pressure ? 1 : u[0]) * (which == Indicated::density ? 1 : primitive(u).p);
  }

  State split_flux(Flux kind, State const& left, State const& right, int axis) const {
    Primitive const l = primitive(left), r = primitive(right);
    double const mean_v = (l.v[axis] + r.v[axis]) / 2, work = (l.p * r.v[axis] + r.p * l.v[axis]) / 2;
    double p = (l.p + r.p) / 2, kinetic = 0;
    if (kind == Flux::chandrashekar) p = (l.rho + r.rho) / (l.rho / l.p + r.rho / r.p);
    State f;
    f[0] =
        (kind == Flux::ranocha || kind == Flux::chandrashekar ? ln_mean(l.rho, r.rho) : (l.rho + r.rho) / 2) *
        mean_v;
    for (int k = 0; k < dimension; ++k) {
      f[1 + k] = f[0] * (l.v[k] + r.v[k]) / 2 + (k == axis ? p : 0);
      kinetic += l.v[k] * r.v[k] / 2;
    }
    double& energy = f[dimension + 1];
    if (kind == Flux::ranocha) {
      energy = f[0] * (kinetic + l.p * r.p / ((gamma - 1) * ln_mean(l.rho * r.p, r.rho * l.p))) + work;
    } else if (kind == Flux::shima) {
      energy = f[0] * kinetic + p * mean_v / (gamma - 1) + work;
    } else if (kind == Flux::kennedy_gruber) {
      energy = f[0] * (left[dimension + 1] / l.rho + right[dimension + 1] / r.rho) / 2 + p * mean_v;
    } else {
      energy = f[0] / (2 * (gamma - 1) * ln_mean(l.rho / (2 * l.p), r.rho / (2 * r.p)));
      for (int k = 0; k < dimension; ++k) {
        energy += f[1 + k] * (l.v[k] + r.v[k]) / 2 - f[0] * (l.v[k] * l.v[k] + r.v[k] * r.v[k]) / 4;
      }
    }
    return f;
  }
};

/// With one variable, linear advection. With more, a nonlinear system in which each depends on the next.
template <int Dimension, int Variables>
struct Chain {
  static constexpr int dimension = Dimension, variables = Variables;
  using State = std::array<double, variables>;
  std::array<double, 3> velocity = {0.2, -0.7, 0.5};

  State flux(State const& u, int axis) const {
    State f;
    for (int v = 0; v < variables; ++v) f[v] = velocity[axis] * u[v] * (v + 1 < variables ? u[v + 1] : 1);
    return f;
  }
  Waves waves(State const& u, int axis) const {
    return {velocity[axis], variables > 1 ? std::abs(u.back()) : 0};
  }
  double indicated(State const& u, Indicated /*which*/) const { return u[0]; }
  /// Only a gas has such fluxes.
  State split_flux(Flux /*kind*/, State const& /*left*/, State const& /*right*/, int /*axis*/) const {
    return {NAN};
  }
};

template <class Equations, class State>
State simple_flux(Equations const& equations, Flux kind, State const& left, State const& right, int axis) {
  State f = equations.flux(left, axis);
  State const g = equations.flux(right, axis);
  Waves const l = equations.waves(left, axis), r = equations.waves(right, axis);
  double const llf = std::max(std::abs(l.velocity) + l.sound, std::abs(r.velocity) + r.sound);
  double const naive = std::max(std::abs(l.velocity), std::abs(r.velocity)) + std::max(l.sound, r.sound);
  double const low = std::min({0.0, l.velocity - l.sound, r.velocity - r.sound});
  double const high = std::max({0.0, l.velocity + l.sound, r.velocity + r.sound});
  double const lambda = kind == Flux::llf ? llf : kind == Flux::llf_naive ? naive : 0;
  for (int v = 0; v < Equations::variables; ++v) {
    f[v] = kind == Flux::hll ? (high * f[v] - low * g[v] + high * low * (right[v] - left[v])) / (high - low)
                             : (f[v] + g[v]) / 2 - lambda / 2 * (right[v] - left[v]);
  }
  return f;
}

template <class Equations, class State>
State two_point_flux(Equations const& equations, Flux kind, State const& left, State const& right, int axis) {
  return kind >= Flux::ranocha ? equations.split_flux(kind, left, right, axis)
                               : simple_flux(equations, kind, left, right, axis);
}
}  // namespace trowel::reference::dg
