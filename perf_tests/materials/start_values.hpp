// What the fields of the published workloads hold before a kernel runs.
#pragma once
#include "mixtures.hpp"

namespace trowel::bench {
enum class Quantity { zero, fraction, volume, density, temperature, a, b, c, xx, xy, xz, yy, yz };

/// One cell of a workload. Part k is its k-th material, and part -1 the cell itself.
struct StartCell {
  std::int64_t cell;
  Mixture mixture;

  KOKKOS_FUNCTION double fraction(int k) const {
    double sum = 0;
    for (int j = 0; j < mixture.count; ++j) sum += mixture.fractions[j];
    return k < 0 ? sum : mixture.fractions[k];
  }

  KOKKOS_FUNCTION double operator()(Quantity quantity, int k) const {
    if (quantity == Quantity::zero) return 0;
    if (quantity == Quantity::fraction) return fraction(k);
    if (quantity == Quantity::volume) return fraction(k) * 1e-6;
    // The published density and temperature are constants, which would hide a wrong index.
    if (quantity == Quantity::density) return k < 0 ? 2 : sample_value(cell, mixture.materials[k]);
    if (quantity == Quantity::temperature)
      return k < 0 ? 0.5 : sample_value(cell + 1, mixture.materials[k]) / 2;
    if (quantity >= Quantity::xx)
      return tensor(static_cast<int>(quantity) - static_cast<int>(Quantity::xx), k);
    if (k < 0 || mixture.count == 1) return global(quantity);
    return quantity == Quantity::a ? 0 : fraction(k) * global(quantity);
  }

 private:
  KOKKOS_FUNCTION Real3 corner() const {
    int const c = static_cast<int>(cell % Mixtures::published_cells), side = Mixtures::cube_side;
    int const i = c % side, j = c / side % side, k = c / side / side;
    return Real3{1.0 * i, 1.0 * j, 1.0 * k} / side;
  }

  KOKKOS_FUNCTION double global(Quantity quantity) const {
    Real3 const p = corner();
    if (quantity == Quantity::a)
      return 1 + math::abs(math::sin(p.x + 1) * math::cos(p.y + 1) * math::sin(p.z + 2));
    if (quantity == Quantity::b)
      return 2 + math::abs(math::cos(p.x + 2) * math::sin(p.y + 1) * math::cos(p.z + 1));
    return 3 + math::abs(math::sin(p.x + 2) * math::sin(p.y + 2) * math::cos(p.z + 1));
  }

  KOKKOS_FUNCTION double tensor(int component, int k) const {
    double const shifts[] = {1, 1.5, 1.75, 2, 2.5};
    Real3 const p = corner();
    double const base = 0.5 * math::sin(1 + p.x + p.y + p.z) + shifts[component];
    double mean = 0;
    for (int j = 0; j < mixture.count; ++j)
      mean += fraction(j) / fraction(-1) * (3 * mixture.materials[j] + base);
    return k < 0 ? mean : 3 * mixture.materials[k] + base;
  }
};

template <class View>
struct SetStartValues {
  Mixtures mixtures;
  Quantity quantity;
  View field;

  template <class Cell>
  KOKKOS_FUNCTION void operator()(Cell const& cell) const {
    StartCell const start{cell.index(), mixtures(cell.index())};
    for (int k = -1; k < start.mixture.count; ++k) {
      (k < 0 ? field(cell) : field(cell.find_material(start.mixture.materials[k]))) = start(quantity, k);
    }
  }
};
}  // namespace trowel::bench
