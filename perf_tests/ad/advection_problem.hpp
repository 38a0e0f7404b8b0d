// The advection benchmark as each implementation sets it up: 8 basis functions and 8 points in 3D.
#pragma once
#include <trowel/ad/dual_array.hpp>

#include <functional>
#include <map>

namespace trowel::bench {
template <class T>
struct AdvectionProblemOf {
  static constexpr int basis = 8, points = 8, dimensions = 3;

  DualArray<T, 3> flux;
  DualArray<T, 4> wgb;
  DualArray<T, 2> src;
  DualArray<T, 3> wbs;
  DualArray<T, 2> residual;
  std::function<void()> call;  ///< Keeps the arrays alive, and does not fence.
};
using AdvectionProblem = AdvectionProblemOf<double>;

/// The derivative counts at which Trowel and Sacado are compared.
using ComparedCounts = std::integer_sequence<int, 1, 8, 33, 50, 200>;

/// Calls `function(std::integral_constant<int, Count>)` for each count.
template <int... Count, class Function>
void for_each_count(std::integer_sequence<int, Count...> /*counts*/, Function const& function) {
  (function(std::integral_constant<int, Count>{}), ...);
}

/// Allocates the arrays in the implementation's own layout, and leaves them to be filled.
using MakeAdvection = AdvectionProblem (*)(Queue const& queue, int cells, int derivatives);

namespace sacado {
// DFad, whose length is chosen at run time.
AdvectionProblem team(Queue const& queue, int cells, int derivatives);
AdvectionProblem team_scratch(Queue const& queue, int cells, int derivatives);

// The variants whose length, or its bound, is compiled in; by name.
using Variants = std::map<std::string, MakeAdvection>;
Variants flat_variants(int derivatives);
Variants hierarchical_variants(int derivatives);
}  // namespace sacado
}  // namespace trowel::bench
