#pragma once
#include <hydro/flow.hpp>

namespace trowel::hydro {
/// The flow as the kernels of a sweep along one axis see it. An update of the map outdates the views in it,
/// so each kernel gets a new one.
struct Sweep {
  Sweep(Flow const& flow, int along)
      : grid(flow.grid),
        axis(flow.grid.axes[along]),
        gamma(flow.gamma),
        bulk(flow.bulk),
        gas(flow.gas),
        edges(flow.edges),
        shifts(flow.shifts),
        outflow(flow.outflow),
        cells(flow.map.cells()),
        fraction(flow.fraction.view()),
        mass(flow.mass.view()),
        pieces(flow.pieces.view()) {}

  Grid grid;
  Axis axis;
  Span<double const> gamma;
  Span<Bulk> bulk;
  Span<Gas> gas;
  Kokkos::View<Edge* [2]> edges;
  Kokkos::View<double* [2]> shifts;
  Kokkos::View<Bulk* [2]> outflow;
  CellRange cells;
  FieldView<double> fraction, mass;
  FieldView<Pieces> pieces;

  /// A wall shows a cell its mirror image.
  KOKKOS_FUNCTION Gas gas_beyond(int c, int side) const {
    Gas beyond = gas(axis.neighbour(c, side));
    if (axis.ends_at(c, side, Boundary::wall)) beyond.velocity[axis.index] *= -1;
    return beyond;
  }

  KOKKOS_FUNCTION Primitive slope(int c) const {
    return limited_slope(gas_beyond(c, 0), gas(c), gas_beyond(c, 1));
  }

  /// The width of a cell after the Lagrange step, in cell widths.
  KOKKOS_FUNCTION double stretch(int c) const { return 1 + shifts(c, 0) + shifts(c, 1); }

  /// What the neighbour on one side has cut off of a material for this cell.
  KOKKOS_FUNCTION Parcel arriving(int c, int side, int material) const {
    if (!axis.has_neighbour(c, side)) return {};
    Slot const donor = cells[axis.neighbour(c, side)].find_material(material);
    return donor ? pieces(donor).leaving[1 - side] : Parcel{};
  }
};
}  // namespace trowel::hydro
