// What leaves the device: totals and files. All ranks make each call.
#pragma once
#include <hydro/flow.hpp>

namespace trowel::hydro {
struct MaterialTotals {
  std::int64_t cells;
  double volume, mass;
};

struct Totals {
  std::int64_t mixed_cells = 0;
  double mass = 0, energy = 0;
  std::vector<MaterialTotals> materials;
};

/// Sums on the host, cell after cell, so that the bits do not depend on the number of threads.
Totals sum_totals(Queue const& queue, Flow const& flow);

/// Writes x, density, velocity along x and pressure as CSV, for the row of cells through the middle.
void write_profile(Queue const& queue, Flow const& flow, Grid const& whole, std::string const& path);

/// Writes the state and each material's fraction of every cell as VTU, in a piece for each rank.
void write_fields(Queue const& queue, Flow const& flow, std::string const& path);
}  // namespace trowel::hydro
