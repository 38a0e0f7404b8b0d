#pragma once
#include <vector>

namespace trowel::reference {
/// The inputs of the advection residual. Each array holds its elements in row-major order, each as its
/// derivatives and then its value.
struct Advection {
  int cells, basis, points, dimensions, derivatives;
  std::vector<double> flux = {}, wgb = {}, src = {}, wbs = {};
};

/// Gives the four arrays of `shape` seeded numbers in [-1, 1).
Advection random_advection(Advection shape, unsigned seed);

/// cells × basis elements, by the product rule written out.
std::vector<double> advection_residual(Advection const& input);
}  // namespace trowel::reference
