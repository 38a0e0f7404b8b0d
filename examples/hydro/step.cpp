// One time step is a sweep along each axis. In a sweep the cells first move with the gas (the Lagrange step).
// Then whatever sticks out of a cell's place in the grid is cut off and handed to the neighbour (the remap).
// Every kernel writes its own cell alone, so no result depends on the number of threads.
#include <hydro/lagrange.hpp>
#include <hydro/remap.hpp>

#include <fmt/core.h>

namespace trowel::hydro {
namespace {
void sweep(Queue const& queue, Flow& flow, int axis, double dt) {
  double const dt_over_dx = dt / flow.grid.axes[axis].spacing;
  MaterialMap& map = flow.map;
  for_each(queue, "hydro::predict", map.cells(), Predict{{flow, axis}, dt_over_dx});
  for_each(queue, "hydro::push", map.cells(), Push{{flow, axis}, dt_over_dx});
  for_each(queue, "hydro::cut", map.cells(), Cut{{flow, axis}});
  map.update_where(queue, HoldsOrReceives{{flow, axis}});
  for_each(queue, "hydro::gather", map.cells(), Gather{{flow, axis}});
  map.update_where(queue, StillHolds{{flow, axis}});
}

/// The time that the fastest wave along an axis takes through a cell.
double crossing_time(Queue const& queue, Problem const& problem, Flow const& flow, int axis) {
  double speed = 0;
  reduce(queue, "hydro::fastest_wave", flow.map.cells(), FastestWave{{flow, axis}},
         Kokkos::Max<double>(speed));
  if (speed == unbounded) {
    throw Error(fmt::format("{}: a density or a pressure is no longer positive and finite at time {}; {}",
                            problem.source, flow.time, "try a smaller cfl, or less extreme states"));
  }
  double const time = flow.grid.axes[axis].spacing / speed;
  if (problem.end_time - flow.time > 1e12 * time) {
    throw Error(fmt::format("{}: end_time: is more than 1e12 steps of {:.3g} away", problem.source, time));
  }
  return time;
}
}  // namespace

bool take_step(Queue const& queue, Problem const& problem, Flow& flow) {
  int const axes = flow.grid.dimension;
  double const rest = problem.end_time - flow.time;
  double dt = rest;
  for (int axis = 0; axis < axes; ++axis) {
    dt = math::min(dt, problem.cfl * crossing_time(queue, problem, flow, axis));
  }
  if (rest <= 0) return false;

  for (int i = 0; i < axes; ++i) {
    // Every other step takes the axes backwards, which keeps the second order (Strang's splitting).
    int const axis = flow.steps % 2 == 0 ? i : axes - 1 - i;
    // An earlier sweep may have raised a wave that is too fast for dt. This sweep then takes shorter parts.
    for (double left = dt; left > 0;) {
      double const crossing = i == 0 ? unbounded : crossing_time(queue, problem, flow, axis);
      double const part = left < crossing ? left : problem.cfl * crossing;
      sweep(queue, flow, axis, part);
      left -= part;
    }
  }
  flow.time = dt < rest ? flow.time + dt : problem.end_time;
  ++flow.steps;
  return true;
}
}  // namespace trowel::hydro
