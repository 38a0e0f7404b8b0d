#pragma once
#include <trowel/dg/arrays.hpp>
#include <trowel/dg/tree.hpp>

namespace trowel::dg {
/// When an indicator asks for a change of level.
struct Thresholds {
  double refine_above, coarsen_below;
  int min_level, max_level;
};

/// A mark for each element from its value of `indicator`, such as its blending factor. An element outside the
/// range of levels is marked towards it. Allocates; does not wait.
/// \throws InvalidArgument unless there is a value for each element, and thresholds and levels are in order.
Span<Mark> mark_elements(Queue const& queue, Tree const& tree, Span<double const> indicator,
                         Thresholds const& thresholds);

/// Carries a state from `from` to `to`, which `from.adapted` or `from.refined` gave. Children interpolate
/// their parent, and a parent is the L2 projection of its children, so each variable keeps its integral.
/// Waits for `queue`. Across ranks it is collective, and moves the values to their new owners.
///
/// \param[in]  u       (elements of `from`, (degree + 1)^dimension, variables)
/// \param[out] result  the same for `to`; must not overlap `u`
/// \throws InvalidArgument if an extent differs, or the trees are more than one level apart anywhere.
void transfer(Queue const& queue, Tree const& from, Tree const& to, int degree, ConstState u, State result);
}  // namespace trowel::dg
