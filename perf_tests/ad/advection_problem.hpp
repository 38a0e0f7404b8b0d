// The advection benchmark as each implementation sets it up: 8 basis functions and 8 points in 3D.
#pragma once
#include <trowel/ad/dual_array.hpp>

#include <functional>

namespace trowel::bench {
struct AdvectionProblem {
  static constexpr int basis = 8, points = 8, dimensions = 3;

  DualArray<double, 3> flux;
  DualArray<double, 4> wgb;
  DualArray<double, 2> src;
  DualArray<double, 3> wbs;
  DualArray<double, 2> residual;
  std::function<void()> call;  ///< Keeps the arrays alive, and does not fence.
};

/// Allocates the arrays in the implementation's own layout, and leaves them to be filled.
using MakeAdvection = AdvectionProblem (*)(Queue const& queue, int cells, int derivatives);

namespace sacado {
// DFad, whose length is chosen at run time.
AdvectionProblem team(Queue const& queue, int cells, int derivatives);
AdvectionProblem team_scratch(Queue const& queue, int cells, int derivatives);
}  // namespace sacado
}  // namespace trowel::bench
