// The state of a simulation, in the five-equation model of Allaire, Clerc and Kokh: each material in a cell
// has its own volume and mass, and all share one velocity and one pressure.
#pragma once
#include <hydro/partition.hpp>
#include <hydro/problem.hpp>
#include <trowel/materials.hpp>

namespace trowel::hydro {
/// Some of one material, per volume of a cell.
struct Parcel {
  double volume = 0, mass = 0;
};

/// A material's share of a cell, cut where the cell sticks out of its place in the grid.
struct Pieces {
  Parcel leaving[2], staying;
};

/// One rank's part of the flow.
struct Flow {
  Flow(Queue const& queue, Communicator const& communicator, Problem const& problem);

  Communicator ranks;
  Partition partition;
  Grid grid;  ///< this rank's block
  std::vector<Material> materials;
  Span<double const> gamma;  ///< of each material
  double time = 0;
  std::int64_t steps = 0;

  // Per cell: plain Views.
  Span<Bulk> bulk;
  Span<Gas> gas;

  // Per side of a cell, during a sweep.
  Kokkos::View<Edge* [2]> edges;     ///< its gas at the face, half a step ahead
  Kokkos::View<double* [2]> shifts;  ///< how far the face moves outwards, in cell widths
  Kokkos::View<Bulk* [2]> outflow;   ///< what goes with the pieces that leave

  // Per material in a cell: fields, which follow the map. A material that enters a cell starts at zero.
  MaterialMap map;
  Field<double> fraction, mass;
  Field<Pieces> pieces;

  Group own;  ///< the cells that are not ghosts
  GhostCells ghosts;
  std::vector<GhostCells> ghosts_along;  ///< for each axis, the few that a sweep along it reads

  CellSubset own_cells() const { return map.cells(own); }
};

/// The gas that a cell's materials make up, if they fill `volume` cells.
KOKKOS_INLINE_FUNCTION Gas mix(MixedCell const& cell, FieldView<double> const& fraction,
                               FieldView<double> const& mass, Span<double const> const& gamma,
                               Bulk const& bulk, double volume) {
  double total_mass = 0, heat_per_pressure = 0;
  for (Slot const s : cell.materials()) {
    total_mass += mass(s);
    heat_per_pressure += fraction(s) / (gamma(s.material()) - 1);
  }
  return gas_of(bulk, 1 + 1 / heat_per_pressure, volume, total_mass);
}

/// The flow at time 0. \throws ParseError if the regions leave a gap, or one of them does not show.
Flow start_flow(Queue const& queue, Communicator const& ranks, Problem const& problem);

/// Advances the flow by one step, or returns false if it has reached the end time.
/// \throws Error if a density or a pressure is no longer positive and finite.
bool take_step(Queue const& queue, Problem const& problem, Flow& flow);
}  // namespace trowel::hydro
