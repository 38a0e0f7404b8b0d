// Ideal gas in one cell, and the waves between two cells. Nothing here knows of materials.
#pragma once
#include <trowel/core.hpp>

namespace trowel::hydro {
/// A state, or a difference of states.
struct Primitive {
  double density = 0;
  Real3 velocity;
  double pressure = 0;

  KOKKOS_FUNCTION Primitive plus(double factor, Primitive const& change) const {
    return {density + factor * change.density, velocity + factor * change.velocity,
            pressure + factor * change.pressure};
  }
};

/// A mixture of ideal gases at one pressure is itself an ideal gas.
struct Gas : Primitive {
  double gamma = 0, sound_speed = 0;
};

/// What the materials of a cell own together, per volume of a cell.
struct Bulk {
  Real3 momentum;
  double energy = 0;

  KOKKOS_FUNCTION void add(double factor, Bulk const& other) {
    momentum += factor * other.momentum;
    energy += factor * other.energy;
  }
};

KOKKOS_INLINE_FUNCTION Bulk bulk_of(Primitive const& state, double gamma, double volume, double mass) {
  return {mass * state.velocity,
          volume * state.pressure / (gamma - 1) + mass * dot(state.velocity, state.velocity) / 2};
}

KOKKOS_INLINE_FUNCTION Gas gas_of(Bulk const& bulk, double gamma, double volume, double mass) {
  Real3 const velocity = bulk.momentum * (1 / mass);
  double const pressure = (gamma - 1) * (bulk.energy - dot(bulk.momentum, velocity) / 2) / volume;
  return {{mass / volume, velocity, pressure}, gamma, math::sqrt(gamma * pressure * volume / mass)};
}

/// Van Leer's monotonised central slope: it makes no new extremum.
KOKKOS_INLINE_FUNCTION double limited_slope(double before, double here, double after) {
  double const low = here - before, high = after - here, central = (low + high) / 2;
  return math::clamp(central, math::min(2 * math::max(low, high), 0.0),
                     math::max(2 * math::min(low, high), 0.0));
}

/// The change across one cell.
KOKKOS_INLINE_FUNCTION Primitive limited_slope(Gas const& before, Gas const& here, Gas const& after) {
  Primitive slope;
  slope.density = limited_slope(before.density, here.density, after.density);
  slope.pressure = limited_slope(before.pressure, here.pressure, after.pressure);
  // In cold, fast gas a steeper velocity would hold more kinetic energy than there is heat to pay for it.
  double const steepest = here.sound_speed / here.gamma;
  for (int d = 0; d < 3; ++d) {
    double const wanted = limited_slope(before.velocity[d], here.velocity[d], after.velocity[d]);
    slope.velocity[d] = math::clamp(wanted, -steepest, steepest);
  }
  return slope;
}

/// The gas on one side of a face. Its velocity is that along the axis.
struct Edge {
  double velocity, pressure, density, gamma, sound_speed;
};

KOKKOS_INLINE_FUNCTION Edge edge_of(Gas const& gas, int axis) {
  return {gas.velocity[axis], gas.pressure, gas.density, gas.gamma, gas.sound_speed};
}

/// How fast the wave from a face runs into `edge`, one of its two sides: at the speed of sound, or faster
/// for a shock. After Bouchut's relaxation solver.
KOKKOS_INLINE_FUNCTION double wave_speed(Edge const& edge, Edge const& low, Edge const& high) {
  double const driver = low.pressure > high.pressure ? low.density * low.sound_speed  //
                                                     : high.density * high.sound_speed;
  double const closing = low.velocity - high.velocity + math::abs(low.pressure - high.pressure) / driver;
  return edge.sound_speed + (edge.gamma + 1) / 2 * math::max(closing, 0.0);
}

struct Contact {
  double velocity, pressure;
};

/// The velocity and pressure on which the two sides of a face agree, once a wave has run into each.
KOKKOS_INLINE_FUNCTION Contact solve_riemann(Edge const& low, Edge const& high) {
  double const low_impedance = low.density * wave_speed(low, low, high),
               high_impedance = high.density * wave_speed(high, low, high);
  double const kick = (high_impedance * (high.velocity - low.velocity) + low.pressure - high.pressure) /
                      (low_impedance + high_impedance);
  return {low.velocity + kick, low.pressure - low_impedance * kick};
}
}  // namespace trowel::hydro
