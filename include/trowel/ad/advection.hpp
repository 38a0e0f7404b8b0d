#pragma once
#include <trowel/ad/dual_array.hpp>

namespace trowel::ad {
enum class AdvectionVariant {
  team,          ///< A team evaluates a few cells, and reads all arrays where they are.
  team_scratch,  ///< It first copies `flux` and `src`, which every basis function reads, to team scratch.
};

/// residual(c, b) = Σ_q Σ_d flux(c, q, d) · wgb(c, b, q, d) + Σ_q src(c, q) · wbs(c, b, q), with its
/// derivatives.
///
/// Any extents and layouts work. Each input has the derivative count of `residual`, or holds constants, as a
/// plain View does. Enqueues one kernel; neither allocates nor waits.
///
/// \param[in]  flux      cells × points × dimensions
/// \param[in]  wgb       cells × basis functions × points × dimensions: the weighted gradients of the basis
/// \param[in]  src       cells × points
/// \param[in]  wbs       cells × basis functions × points: the weighted values of the basis
/// \param[out] residual  cells × basis functions; must not overlap an input
/// \throws InvalidArgument if extents or derivative counts do not match; `residual` is then untouched.
void advection_residual(Queue const& queue, DualArray<double const, 3> const& flux,
                        DualArray<double const, 4> const& wgb, DualArray<double const, 2> const& src,
                        DualArray<double const, 3> const& wbs, DualArray<double, 2> const& residual,
                        AdvectionVariant variant = AdvectionVariant::team);
}  // namespace trowel::ad
