// The first half of a sweep: the cells move with the gas.
#pragma once
#include <hydro/sweep.hpp>

namespace trowel::hydro {
/// Extrapolates each cell's gas to its faces and half a step ahead, which makes the scheme second order.
struct Predict : Sweep {
  double dt_over_dx;

  KOKKOS_FUNCTION void operator()(MixedCell const& cell) const {
    int const c = cell.index();
    Primitive const change = slope(c);
    double const du = change.velocity[axis.index], dp = change.pressure;
    for (int side = 0; side < 2; ++side) {
      Edge edge = edge_of(gas(c), axis.index);
      edge.velocity += (outward(side) * du - dt_over_dx * dp / edge.density) / 2;
      edge.pressure += (outward(side) * dp - dt_over_dx * du * edge.gamma * edge.pressure) / 2;
      edge.pressure = math::max(edge.pressure, 0.0);  // Tension would tear a cold neighbour apart.
      edges(c, side) = edge;
    }
  }
};

/// The faces move with the gas, and their pressure pushes and does work. No mass passes them, and all
/// materials of a cell stretch alike, so no material field changes.
struct Push : Sweep {
  double dt_over_dx;

  KOKKOS_FUNCTION Contact contact_at(int c, int side) const {
    Edge const inside = edges(c, side);
    Edge outside = axis.has_neighbour(c, side) ? edges(axis.neighbour(c, side), 1 - side) : inside;
    bool const is_wall = axis.ends_at(c, side, Boundary::wall);
    if (is_wall) outside.velocity *= -1;
    Contact const contact = solve_riemann(side == 0 ? outside : inside, side == 0 ? inside : outside);
    return {is_wall ? 0 : contact.velocity, contact.pressure};
  }

  KOKKOS_FUNCTION void operator()(MixedCell const& cell) const {
    int const c = cell.index();
    Contact const low = contact_at(c, 0), high = contact_at(c, 1);
    shifts(c, 0) = -dt_over_dx * low.velocity;
    shifts(c, 1) = dt_over_dx * high.velocity;
    bulk(c).momentum[axis.index] += dt_over_dx * (low.pressure - high.pressure);
    bulk(c).energy += dt_over_dx * (low.pressure * low.velocity - high.pressure * high.velocity);
    gas(c) = mix(cell, fraction, mass, gamma, bulk(c), stretch(c));
  }
};

/// The speed of the fastest wave along an axis, which is infinite if a cell holds no valid gas.
struct FastestWave : Sweep {
  KOKKOS_FUNCTION void operator()(MixedCell const& cell, double& fastest) const {
    int const c = cell.index();
    Edge const own = edge_of(gas(c), axis.index), low = edge_of(gas_beyond(c, 0), axis.index),
               high = edge_of(gas_beyond(c, 1), axis.index);
    double const speed =
        math::abs(own.velocity) + math::max(wave_speed(own, low, own), wave_speed(own, own, high));
    bool const is_valid = own.density > 0 && own.pressure > 0 && math::isfinite(speed);
    fastest = math::max(fastest, is_valid ? speed : +unbounded);
  }
};
}  // namespace trowel::hydro
