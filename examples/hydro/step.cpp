// One time step is a sweep along each axis. In a sweep the cells first move with the gas (the Lagrange step).
// Then whatever sticks out of a cell's place in the grid is cut off and handed to the neighbour (the remap).
// Every kernel writes its own cell alone, so no result depends on the number of threads or ranks.
#include <hydro/lagrange.hpp>
#include <hydro/remap.hpp>

#include <fmt/format.h>

namespace trowel::hydro {
namespace {
void sweep(Queue const& queue, Flow& flow, int axis, double dt) {
  double const dt_over_dx = dt / flow.grid.axes[axis].spacing;
  MaterialMap& map = flow.map;
  GhostCells& neighbours = flow.ghosts_along[axis];

  for_each(queue, "trowel::hydro::predict", flow.own_cells(), Predict{{flow, axis}, dt_over_dx});
  neighbours.exchange(queue, {flow.edges});
  for_each(queue, "trowel::hydro::push", flow.own_cells(), Push{{flow, axis}, dt_over_dx});
  neighbours.exchange(queue, {flow.gas});

  for_each(queue, "trowel::hydro::cut", flow.own_cells(), Cut{{flow, axis}});
  neighbours.exchange(queue, map, {flow.pieces, flow.outflow});
  map.update_where(queue, HoldsOrReceives{{flow, axis}});
  for_each(queue, "trowel::hydro::gather", flow.own_cells(), Gather{{flow, axis}});
  flow.ghosts.exchange(queue, map, {flow.fraction, flow.gas});
  map.update_where(queue, StillHolds{{flow, axis}});
}

/// The time that the fastest wave along an axis takes through a cell.
double crossing_time(Queue const& queue, Problem const& problem, Flow const& flow, int axis) {
  double speed = 0;
  reduce(queue, "trowel::hydro::fastest_wave", flow.own_cells(), FastestWave{{flow, axis}},
         Kokkos::Max<double>(speed));
  speed = flow.ranks.max(speed);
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
