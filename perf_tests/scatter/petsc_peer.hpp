// PETSc's VecScatter on the benchmarks' own arrays.
#pragma once
#include <functional>
#include <utility>
#include <vector>

namespace trowel::bench {
/// `count` indices, or blocks of them: listed, or else with a step from 0.
struct PetscSide {
  int extent, count;
  int const* list;
  int step = 1, block = 1;
};

/// A call that scatters each source into its destination, one after the other. With `across_ranks` the
/// indices are global. The arrays must outlive the call.
std::function<void()> petsc_scatter(PetscSide const& from, PetscSide const& to,
                                    std::vector<std::pair<double*, double*>> const& arrays, bool adds,
                                    bool across_ranks);
}  // namespace trowel::bench
