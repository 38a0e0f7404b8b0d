// The advection residual. The size is the derivative count, and an item is a cell.
#include "advection_problem.hpp"

#include <ad/detail/advection_kernel.hpp>
#include <harness/harness.hpp>
#include <reference/ad.hpp>
#include <trowel/ad/advection.hpp>
#include <trowel/ad/transfer.hpp>

#include <limits>

namespace trowel::bench {
namespace {
constexpr int basis = AdvectionProblem::basis, points = AdvectionProblem::points,
              dimensions = AdvectionProblem::dimensions;

template <class T>
AdvectionProblemOf<T> allocate_problem(Queue const& queue, int cells, int derivatives,
                                       int basis_derivatives) {
  return {{queue, "flux", {cells, points, dimensions}, derivatives},
          {queue, "wgb", {cells, basis, points, dimensions}, basis_derivatives},
          {queue, "src", {cells, points}, derivatives},
          {queue, "wbs", {cells, basis, points}, basis_derivatives},
          {queue, "residual", {cells, basis}, derivatives},
          {}};
}

/// With `ConstantBasis`, as on a mesh that does not move, `wgb` and `wbs` have no derivatives.
template <ad::AdvectionVariant Variant, bool ConstantBasis = false>
AdvectionProblem trowel_problem(Queue const& queue, int cells, int derivatives) {
  auto problem = allocate_problem<double>(queue, cells, derivatives, ConstantBasis ? 0 : derivatives);
  problem.call = [queue, p = problem] {
    ad::advection_residual(queue, p.flux, p.wgb, p.src, p.wbs, p.residual, Variant);
  };
  return problem;
}

/// The compiled residual is for doubles, so this gives its kernel to `evaluate`, as a user would.
AdvectionProblemOf<float> float_problem(Queue const& queue, int cells, int derivatives) {
  auto problem = allocate_problem<float>(queue, cells, derivatives, derivatives);
  problem.call = [queue, cells, p = problem] {
    ad::evaluate(queue, "trowel::bench::advection", {cells, basis}, ad::detail::AdvectionKernel<dimensions>{},
                 ad::in_scratch(p.flux), p.wgb, ad::in_scratch(p.src), p.wbs, ad::output(p.residual));
  };
  return problem;
}

/// For an array with no gaps, whose derivatives come before its values.
template <class T>
void randomize_numbers(Queue const& queue, ad::detail::ArrayInfo const& array, std::uint64_t seed) {
  T* const first = static_cast<T*>(const_cast<void*>(array.values)) + array.layout.first_derivative;
  timing::randomize(queue, first, array.layout.numbers(), seed);
}

/// Some cells of an array, with `derivatives` zeros before each constant.
template <class T>
std::vector<double> download_cells(Queue const& queue, ad::detail::ArrayInfo array, int first, int count,
                                   int derivatives) {
  array.values = static_cast<T const*>(array.values) + first * array.layout.strides[0];
  array.layout.extents[0] = count;
  std::vector<T> const numbers = ad::detail::Transfer<T>::download(queue, array);
  if (array.layout.derivatives == derivatives) return {numbers.begin(), numbers.end()};
  std::vector<double> padded(numbers.size() * (derivatives + 1));
  for (std::size_t i = 0; i < numbers.size(); ++i) padded[i * (derivatives + 1) + derivatives] = numbers[i];
  return padded;
}

template <class T>
void check_cells(Queue const& queue, AdvectionProblemOf<T> const& problem, int first, int count) {
  int const derivatives = problem.residual.derivative_count();
  auto const sample = [&](auto const& array) {
    return download_cells<T>(queue, array.info(), first, count, derivatives);
  };
  reference::Advection input{count, basis, points, dimensions, derivatives};
  input.flux = sample(problem.flux);
  input.wgb = sample(problem.wgb);
  input.src = sample(problem.src);
  input.wbs = sample(problem.wbs);
  require_error_within(
      reference::relative_error(sample(problem.residual), reference::advection_residual(input)),
      sizeof(T) == 8 ? 1e-14 : 1e-6);
}

enum class Workload { large, constant_basis, small };

/// Bytes: each of a cell's 296 elements once, with its value and each derivative that it has.
template <class T>
Job checked_job(Queue const& queue, AdvectionProblemOf<T> (*make)(Queue const&, int, int), int derivatives,
                Workload workload) {
  constexpr int basis_elements = basis * points * (dimensions + 1),
                other_elements = points * (dimensions + 1) + basis;
  double const cell_bytes =
      sizeof(T) * (basis_elements * (workload == Workload::constant_basis ? 1.0 : derivatives + 1) +
                   other_elements * (derivatives + 1));
  // One of Sacado's kernels needs a multiple of 8 cells, and all gain from whole warps.
  int const cells = workload == Workload::small
                        ? 128
                        : static_cast<int>((detail::on_gpu ? 2e9 : 1.2e9) / cell_bytes) / 32 * 32;

  AdvectionProblemOf<T> const problem = make(queue, cells, derivatives);
  std::uint64_t seed = 0;
  for (auto const& array : {problem.flux.info(), problem.wgb.info(), problem.src.info(), problem.wbs.info(),
                            problem.residual.info()}) {
    randomize_numbers<T>(queue, array, ++seed);
  }
  problem.call();
  int const sample = std::max(2, 300 / derivatives);
  for (int first : {0, cells / 2, cells - sample}) check_cells(queue, problem, first, sample);
  return {problem.call, cell_bytes * cells, 1.0 * cells};
}

template <class Make>
void add_advection(std::string const& name, int derivatives, Make make, Workload workload = Workload::large) {
  add(name, derivatives, [=](Queue const& queue, std::int64_t /*size*/) {
    return checked_job(queue, make, derivatives, workload);
  });
}

/// Times each variant briefly, reports that as a counter in ns per cell, and returns the fastest.
Job best_of(Queue const& queue, std::map<std::string, MakeAdvection> const& variants, int derivatives,
            Workload workload) {
  Job best;
  std::map<std::string, double> times;
  double least = std::numeric_limits<double>::infinity();
  for (auto const& [name, make] : variants) {
    Job job = checked_job(queue, make, derivatives, workload);
    double const seconds = workload == Workload::small ? timing::seconds_per_call(queue, job.call, 0.02)
                                                       : std::min(timing::seconds_for(queue, 1, job.call),
                                                                  timing::seconds_for(queue, 1, job.call));
    times[name] = seconds / job.items * 1e9;
    if (seconds >= least) continue;
    least = seconds;
    best = std::move(job);
  }
  best.counters = times;
  return best;
}

Job best_of_trowel(Queue const& queue, std::int64_t size) {
  return best_of(queue,
                 {{"team", trowel_problem<ad::AdvectionVariant::team>},
                  {"scratch", trowel_problem<ad::AdvectionVariant::team_scratch>}},
                 static_cast<int>(size), Workload::large);
}

#ifdef TROWEL_HAS_SACADO
template <Workload ItsWorkload>
Job best_of_sacado(Queue const& queue, std::int64_t size) {
  int const derivatives = static_cast<int>(size);
  sacado::Variants variants = sacado::flat_variants(derivatives);
  variants.merge(sacado::hierarchical_variants(derivatives));
  variants.emplace("dfad_scratch", sacado::team_scratch);
  return best_of(queue, variants, derivatives, ItsWorkload);
}
#endif

Registration const advection_benchmarks([] {
  using ad::AdvectionVariant;
  for_each_count(ComparedCounts{}, [](int derivatives) {
    add_advection("ad/advection_team/trowel", derivatives, trowel_problem<AdvectionVariant::team>);
    add_advection("ad/advection_scratch/trowel", derivatives, trowel_problem<AdvectionVariant::team_scratch>);
    add("ad/advection_best/trowel", derivatives, best_of_trowel);
#ifdef TROWEL_HAS_SACADO
    if (derivatives == 50) {
      add_advection("ad/advection_team/sacado", derivatives, sacado::team);
      add_advection("ad/advection_scratch/sacado", derivatives, sacado::team_scratch);
    }
    add("ad/advection_best/sacado", derivatives, best_of_sacado<Workload::large>);
#endif
  });
  add_advection("ad/advection_team/trowel", 1000, trowel_problem<AdvectionVariant::team>);
  for (int derivatives : {8, 50}) {
    add_advection("ad/advection_float/trowel", derivatives, float_problem);
    add_advection("ad/advection_constant_basis/trowel", derivatives,
                  trowel_problem<AdvectionVariant::team, true>, Workload::constant_basis);
  }
  add_advection("ad/advection_small/trowel", 8, trowel_problem<AdvectionVariant::team>, Workload::small);
#ifdef TROWEL_HAS_SACADO
  add("ad/advection_small/sacado", 8, best_of_sacado<Workload::small>);
#endif
});
}  // namespace
}  // namespace trowel::bench
