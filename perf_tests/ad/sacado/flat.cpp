// Sacado's kernels come first: they set the macros that configure it.
#include <advection_kernels.hpp>

#include "sacado_problem.hpp"

namespace trowel::bench::sacado {
namespace {
/// One thread per cell.
template <class Fad>
AdvectionProblem flat(Queue const& /*queue*/, int cells, int derivatives) {
  return make_problem<Fad, ExecutionSpace::array_layout>(
      cells, derivatives, [](auto const&... views) { run_fad_flat(views...); });
}
}  // namespace

Variants flat_variants(int derivatives) {
  Variants variants;
  for_each_count(ComparedCounts{}, [&](auto count) {
    if (count == derivatives) variants["sfad_flat"] = flat<Sacado::Fad::SFad<double, decltype(count)::value>>;
  });
  return variants;
}
}  // namespace trowel::bench::sacado
