// Sacado's kernels come first: they set the macros that configure it.
#include <advection_hierarchical_kernels.hpp>

#include "sacado_problem.hpp"

namespace trowel::bench::sacado {
namespace {
/// The lanes that share an element's derivatives.
constexpr int lanes = detail::on_gpu ? 32 : 1;
using Partitioned = Kokkos::LayoutContiguous<ExecutionSpace::array_layout, lanes>;

/// One team per cell.
template <class Fad>
AdvectionProblem by_team(Queue const& /*queue*/, int cells, int derivatives) {
  return make_problem<Fad, Partitioned>(cells, derivatives,
                                        [](auto const&... views) { run_fad_hierarchical_team(views...); });
}

/// One warp per cell.
template <class Fad>
AdvectionProblem by_warp(Queue const& /*queue*/, int cells, int derivatives) {
  return make_problem<Fad, Partitioned>(cells, derivatives,
                                        [](auto const&... views) { run_fad_hierarchical_flat(views...); });
}

template <int Count>
Variants variants_for() {
  // As in Sacado's benchmark, the compiled length is a multiple of the lanes. An SFad stores all of it.
  constexpr int length = (Count + lanes - 1) / lanes * lanes;
  using SFad = Sacado::Fad::SFad<double, length>;
  using SLFad = Sacado::Fad::SLFad<double, length>;

  Variants variants{{"slfad_team", by_team<SLFad>}};
  // On a CPU the two kernels are the same loops. An SFad that is mostly padding cannot win.
  if constexpr (detail::on_gpu) variants["slfad_warp"] = by_warp<SLFad>;
  if constexpr (length < 2 * Count) {
    variants["sfad_team"] = by_team<SFad>;
    if constexpr (detail::on_gpu) variants["sfad_warp"] = by_warp<SFad>;
  }
  return variants;
}
}  // namespace

Variants hierarchical_variants(int derivatives) {
  Variants variants;
  for_each_count(ComparedCounts{}, [&](auto count) {
    if (count == derivatives) variants = variants_for<decltype(count)::value>();
  });
  return variants;
}
}  // namespace trowel::bench::sacado
