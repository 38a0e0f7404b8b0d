// The second half of a sweep: what sticks out of a cell's place in the grid goes to the neighbour.
#pragma once
#include <hydro/interface.hpp>
#include <hydro/sweep.hpp>

namespace trowel::hydro {
/// A smaller share of a cell is a rounding error: it is neither cut off nor left behind.
inline constexpr double speck = 1e-12;

/// Cuts each material of a stretched cell into what leaves on either side and what stays.
struct Cut : Sweep {
  /// Gives each material the part of the two leaving slabs that lies behind its plane. Three planes need not
  /// fill a slab exactly: an excess is scaled away, and a gap is filled from what would stay.
  KOKKOS_FUNCTION void share_out(MixedCell const& cell, double const (&slab)[2], double width) const {
    double claimed[2] = {0, 0}, spare = 0;
    for (Slot const s : cell.materials()) {
      Real3 const gradient = fraction_gradient(grid, cells, fraction, cell.index(), s.material());
      for (int side = 0; side < 2; ++side) {
        double const share = share_near_face(fraction(s), gradient, axis.index, side, slab[side] / width);
        claimed[side] += pieces(s).leaving[side].volume = width * share;
      }
    }
    for (Slot const s : cell.materials()) {
      Pieces& cut = pieces(s);
      for (int side = 0; side < 2; ++side) {
        if (claimed[side] > slab[side]) cut.leaving[side].volume *= slab[side] / claimed[side];
      }
      cut.staying.volume =
          math::max(width * fraction(s) - cut.leaving[0].volume - cut.leaving[1].volume, 0.0);
      spare += cut.staying.volume;
    }
    for (Slot const s : cell.materials()) {
      for (int side = 0; side < 2; ++side) {
        double const gap = math::max(slab[side] - claimed[side], 0.0);
        pieces(s).leaving[side].volume += gap * pieces(s).staying.volume / spare;
      }
    }
  }

  /// Makes the volumes of the pieces add up to `volume`, without specks.
  KOKKOS_FUNCTION static void settle(Pieces& cut, double volume) {
    for (Parcel& parcel : cut.leaving) {
      if (math::abs(parcel.volume) < speck) parcel.volume = 0;
    }
    cut.staying.volume = volume - cut.leaving[0].volume - cut.leaving[1].volume;
    Parcel& larger = cut.leaving[0].volume > cut.leaving[1].volume ? cut.leaving[0] : cut.leaving[1];
    if (cut.staying.volume < speck && larger.volume > 0) {
      larger.volume += cut.staying.volume;
      cut.staying.volume = 0;
    }
  }

  KOKKOS_FUNCTION void operator()(MixedCell const& cell) const {
    int const c = cell.index();
    double const width = stretch(c);
    double const slab[2] = {math::max(shifts(c, 0), 0.0), math::max(shifts(c, 1), 0.0)};
    if (cell.is_mixed()) share_out(cell, slab, width);
    // In a mixed cell the planes are the only structure.
    Primitive const change = cell.is_mixed() ? Primitive{} : slope(c);

    Bulk leaving[2];
    for (Slot const s : cell.materials()) {
      Pieces cut = cell.is_mixed() ? pieces(s) : Pieces{{{slab[0]}, {slab[1]}}, {}};
      for (int side = 0; side < 2; ++side) {
        // At an open end more of the same comes in: a negative volume leaves.
        double const shift = shifts(c, side);
        if (shift < 0 && axis.ends_at(c, side, Boundary::open))
          cut.leaving[side].volume = shift * fraction(s);
      }
      settle(cut, width * fraction(s));

      Primitive mean = gas(c);
      mean.density = mass(s) / (width * fraction(s));
      for (int side = 0; side < 2; ++side) {
        Primitive const state = mean.plus(outward(side) * (1 - slab[side] / width) / 2, change);
        Parcel& parcel = cut.leaving[side];
        parcel.mass = parcel.volume * state.density;
        leaving[side].add(1, bulk_of(state, gamma(s.material()), parcel.volume, parcel.mass));
      }
      cut.staying.mass = cut.staying.volume > 0 ? mass(s) - cut.leaving[0].mass - cut.leaving[1].mass : 0;
      pieces(s) = cut;
    }
    for (int side = 0; side < 2; ++side) outflow(c, side) = leaving[side];
  }
};

/// Whether a cell must hold a material while the pieces change hands. A ghost is told by its owner.
struct HoldsOrReceives : Sweep {
  KOKKOS_FUNCTION bool operator()(MixedCell const& cell, int material) const {
    int const c = cell.index();
    if (cell.find_material(material)) return true;
    return (arriving(c, 0, material).volume > 0 || arriving(c, 1, material).volume > 0) && !grid.is_ghost(c);
  }
};

/// Puts each cell together again from the pieces that stay and those that arrive.
struct Gather : Sweep {
  KOKKOS_FUNCTION void operator()(MixedCell const& cell) const {
    int const c = cell.index();
    double volume = 0;
    for (Slot const s : cell.materials()) {
      Parcel const own = pieces(s).staying, low = arriving(c, 0, s.material()),
                   high = arriving(c, 1, s.material());
      mass(s) = own.mass + (low.mass + high.mass);
      volume += fraction(s) = own.volume + (low.volume + high.volume);
    }
    for (Slot const s : cell.materials()) fraction(s) /= volume;

    Bulk gain;
    for (int side = 0; side < 2; ++side) {
      gain.add(-1, outflow(c, side));
      if (axis.has_neighbour(c, side)) gain.add(1, outflow(axis.neighbour(c, side), 1 - side));
    }
    bulk(c).add(1, gain);
    gas(c) = mix(cell, fraction, mass, gamma, bulk(c), 1);
  }
};

struct StillHolds : Sweep {
  KOKKOS_FUNCTION bool operator()(MixedCell const& cell, int material) const {
    Slot const s = cell.find_material(material);
    return s && fraction(s) > 0;
  }
};
}  // namespace trowel::hydro
