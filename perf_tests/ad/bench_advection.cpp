// The advection residual with all five arrays carrying derivatives. The size is the derivative count, and an
// item is a cell.
#include "advection_problem.hpp"

#include <harness/harness.hpp>
#include <reference/ad.hpp>
#include <trowel/ad/advection.hpp>
#include <trowel/ad/transfer.hpp>

namespace trowel::bench {
namespace {
constexpr int basis = AdvectionProblem::basis, points = AdvectionProblem::points,
              dimensions = AdvectionProblem::dimensions;

template <ad::Variant Variant>
AdvectionProblem trowel_problem(Queue const& queue, int cells, int derivatives) {
  AdvectionProblem problem{{queue, "flux", {cells, points, dimensions}, derivatives},
                           {queue, "wgb", {cells, basis, points, dimensions}, derivatives},
                           {queue, "src", {cells, points}, derivatives},
                           {queue, "wbs", {cells, basis, points}, derivatives},
                           {queue, "residual", {cells, basis}, derivatives},
                           {}};
  problem.call = [queue, p = problem] {
    ad::advection_residual(queue, p.flux, p.wgb, p.src, p.wbs, p.residual, Variant);
  };
  return problem;
}

/// For an array with no gaps, whose derivatives come before its values.
void randomize_numbers(Queue const& queue, ad::detail::ArrayInfo const& array, std::uint64_t seed) {
  double* const first = static_cast<double*>(const_cast<void*>(array.values)) + array.layout.first_derivative;
  timing::randomize(queue, first, array.layout.numbers(), seed);
}

std::vector<double> download_cells(Queue const& queue, ad::detail::ArrayInfo array, int first, int count) {
  array.values = static_cast<double const*>(array.values) + first * array.layout.strides[0];
  array.layout.extents[0] = count;
  return ad::detail::Transfer<double>::download(queue, array);
}

void check_cells(Queue const& queue, AdvectionProblem const& problem, int first, int count) {
  auto const sample = [&](auto const& array) { return download_cells(queue, array.info(), first, count); };
  reference::Advection const input{count,
                                   basis,
                                   points,
                                   dimensions,
                                   problem.residual.derivative_count(),
                                   sample(problem.flux),
                                   sample(problem.wgb),
                                   sample(problem.src),
                                   sample(problem.wbs)};
  require_error_within(
      reference::relative_error(sample(problem.residual), reference::advection_residual(input)), 1e-14);
}

/// Bytes: each of a cell's 296 elements once, with 8 for its value and for each derivative; about 2 GB in
/// all.
void add_advection(std::string const& name, int derivatives, MakeAdvection make) {
  add(name, derivatives, [=](Queue const& queue, std::int64_t /*size*/) {
    constexpr int products = basis * points * (dimensions + 1);
    constexpr int elements = products + points * (dimensions + 1) + basis;
    double const cell_bytes = 8.0 * elements * (derivatives + 1);
    // One of Sacado's kernels needs a multiple of 8.
    int const cells = static_cast<int>(2e9 / cell_bytes) / 8 * 8;

    AdvectionProblem const problem = make(queue, cells, derivatives);
    std::uint64_t seed = 0;
    for (auto const& array : {problem.flux.info(), problem.wgb.info(), problem.src.info(), problem.wbs.info(),
                              problem.residual.info()}) {
      randomize_numbers(queue, array, ++seed);
    }
    problem.call();
    constexpr int sample = 40;
    for (int first : {0, cells / 2, cells - sample}) check_cells(queue, problem, first, sample);
    return Job{problem.call, cell_bytes * cells, 1.0 * cells, products * (2.0 + 4 * derivatives) * cells};
  });
}

Registration const advection_benchmarks([] {
  for (int derivatives : {1, 8, 33, 50, 200}) {
    add_advection("ad/advection_team/trowel", derivatives, trowel_problem<ad::Variant::team>);
    add_advection("ad/advection_scratch/trowel", derivatives, trowel_problem<ad::Variant::team_scratch>);
#ifdef TROWEL_HAS_SACADO
    add_advection("ad/advection_team/sacado", derivatives, sacado::team);
    add_advection("ad/advection_scratch/sacado", derivatives, sacado::team_scratch);
#endif
  }
});
}  // namespace
}  // namespace trowel::bench
