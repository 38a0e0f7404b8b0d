// The right-hand side and adaptation, for the Euler equations in 3D at degree 3 with Ranocha's flux. A size
// is the level of the tree; the items are nodes.
#include <dg/peak_memory.hpp>
#include <dg/sample_tree.hpp>
#include <dg/wavy_gas.hpp>
#include <harness/harness.hpp>
#include <reference/dg_solver.hpp>

#include <memory>

namespace trowel::bench {
/// Refines every `period`-th element of the coarser level, and merges all the rest.
struct MovingMarksKernel {
  static constexpr char const* label = "trowel::bench::marks";
  dg::Tree tree;
  int coarse_level, period;
  Span<dg::Mark> marks;

  KOKKOS_FUNCTION void operator()(std::int64_t element) const {
    bool const is_fine = tree.level(static_cast<int>(element)) > coarse_level;
    marks(element) = is_fine ? dg::Mark::coarsen : element % period == 0 ? dg::Mark::refine : dg::Mark::keep;
  }
};

namespace {
namespace plain = reference::dg;
using Method = dg::Discretization<dg::Euler<3>>;

struct Problem {
  std::shared_ptr<Method> method;
  dg::State u, du;
  double split_share;

  double nodes() const { return 1.0 * u.extent(0) * u.extent(1); }
};

/// With shocks, enough elements are split to make a tenth of all faces mortars, and the fronts lie so that a
/// tenth of the elements blend. The counters give the true shares.
Problem make_problem(Queue const& queue, std::int64_t level, bool shocks, bool with_du = true) {
  double const share = shocks ? 0.07 : 0;
  auto const method = std::make_shared<Method>(queue, speckled_tree(queue, 3, static_cast<int>(level), share),
                                               dg::Euler<3>{}, ranocha_scheme(shocks));
  double const fronts = shocks ? std::ceil(0.04 * (1 << level)) : 0;
  return {method, method->sample(queue, 0, WavyGas{fronts}),
          with_du ? method->make_state(queue, "trowel::bench::du") : dg::State(), share};
}

plain::Solver<plain::Euler<3>> plain_solver(Problem const& problem, int level) {
  plain::Tree tree(3, {}, 1, {true, true, true}, level);
  auto const marks = random_marks(1 << 3 * level, problem.split_share);
  std::vector<int> wishes(marks.size());
  std::transform(marks.begin(), marks.end(), wishes.begin(),
                 [](dg::Mark mark) { return static_cast<int>(mark); });
  if (problem.split_share > 0) tree.adapt(wishes);
  auto const volume = static_cast<plain::Volume>(problem.method->scheme().volume_integral);
  return {tree.mesh(), {}, {3, plain::Flux::ranocha, volume, plain::Flux::ranocha, plain::Flux::ranocha}};
}

void require_same_rhs(Queue const& queue, Problem const& problem,
                      plain::Solver<plain::Euler<3>> const& solver) {
  std::vector<double> expected;
  solver.rhs(to_host(queue, problem.u), expected);
  problem.method->rhs(queue, 0, problem.u, problem.du);
  require_error_within(reference::relative_error(to_host(queue, problem.du), expected), 1e-10);
}

Job conserving_rhs(Queue const& queue, Problem const& problem) {
  Job job{[=] { problem.method->rhs(queue, 0, problem.u, problem.du); }, 0, problem.nodes()};
  job.call();
  for (double rate : problem.method->integrals(queue, problem.du).conserved)
    require_error_within(std::abs(rate), 1e-11);
  return job;
}

/// A small mesh is checked against the reference, and the timed one for conservation.
template <bool Shocks>
Job time_rhs(Queue const& queue, std::int64_t level) {
  Problem const small = make_problem(queue, 3, Shocks), problem = make_problem(queue, level, Shocks);
  require_same_rhs(queue, small, plain_solver(small, 3));
  Job job = conserving_rhs(queue, problem);
  if (Shocks) {
    dg::Tree const& tree = problem.method->tree();
    auto const alpha = to_host(queue, problem.method->blending(queue, problem.u));
    job.counters = {
        {"blended", 1 - 1.0 * std::count(alpha.begin(), alpha.end(), 0.0) / alpha.size()},
        {"mortar_faces", 1.0 * tree.mortar_count() / (tree.mortar_count() + tree.interface_count())}};
  }
  return job;
}

template <bool Shocks>
Job time_scalar_rhs(Queue const& queue, std::int64_t level) {
  Problem const problem = make_problem(queue, level, Shocks);
  auto const solver = plain_solver(problem, static_cast<int>(level));
  require_same_rhs(queue, problem, solver);
  auto const du = std::make_shared<std::vector<double>>(problem.u.size());
  return {[solver, du, u = to_host(queue, problem.u)] { solver.rhs(u, *du); }, 0, problem.nodes()};
}

/// Each call splits 1% of the elements, and merges the 8% that the last call made. The counter `rhs_calls` is
/// its time over that of a right-hand side on the unrefined tree.
Job time_adapt(Queue const& queue, std::int64_t level) {
  auto const problem = std::make_shared<Problem>(make_problem(queue, level, false));
  double const rhs_seconds = timing::seconds_per_call(
      queue, [&] { problem->method->rhs(queue, 0, problem->u, problem->du); }, 0);
  problem->du = {};
  auto const totals = problem->method->integrals(queue, problem->u).conserved;
  auto const call = [=] {
    dg::Tree const& tree = problem->method->tree();
    auto const marks = allocate<dg::Mark>(queue, "trowel::bench::marks", tree.element_count());
    detail::launch(queue, tree.element_count(), MovingMarksKernel{tree, static_cast<int>(level), 100, marks});
    problem->method->adapt(queue, marks, problem->u);
  };
  double const seconds = timing::seconds_per_call(queue, call, 0);
  require_error_within(
      reference::relative_error(problem->method->integrals(queue, problem->u).conserved, totals), 1e-13);
  return {call, 0, problem->nodes(), 0, {{"rhs_calls", seconds / rhs_seconds}}};
}

/// Ten times the elements of `dg/rhs_euler3d`: the next level, of which a first stretch is split once more.
Job time_tenfold(Queue const& queue, std::int64_t level) {
  auto const method = std::make_shared<Method>(
      queue, multiple_of_uniform_tree(queue, Communicator(), static_cast<int>(level), 10), dg::Euler<3>{},
      ranocha_scheme(false));
  dg::State const u = method->sample(queue, 0, WavyGas{0}),
                  du = method->make_state(queue, "trowel::bench::du");
  return conserving_rhs(queue, {method, u, du, 0});
}

/// As `dg/step_shock_mortar`, with a limiter that finds nothing to mend.
Job time_limited_step(Queue const& queue, std::int64_t level) {
  Problem const problem = make_problem(queue, level, true, false);
  dg::Scheme scheme = problem.method->scheme();
  scheme.keep_physical = true;
  auto const method = std::make_shared<Method>(queue, problem.method->tree(), dg::Euler<3>{}, scheme);
  auto const totals = method->integrals(queue, problem.u).conserved;
  auto const call = [=, u = problem.u] { method->step(queue, 0, method->stable_step(queue, 0, u, 0.01), u); };
  call();
  require_error_within(reference::relative_error(method->integrals(queue, problem.u).conserved, totals),
                       1e-13);
  return {call, 0, 5 * problem.nodes()};
}

/// A whole step. The counters are the most memory in use, in copies of the state: up to then, and through two
/// adaptations, of which the first finds nothing to reuse.
Job time_step(Queue const& queue, std::int64_t level) {
  std::shared_ptr<Problem> problem;
  auto const step = [queue](Problem& now) {
    now.method->step(queue, 0, now.method->stable_step(queue, 0, now.u, 0.01), now.u);
  };
  Job job;
  for (int const adaptations : {2, 0}) {
    problem = nullptr;
    double most_values = 0;
    double const peak = dg::fixtures::peak_bytes([&] {
      problem = std::make_shared<Problem>(make_problem(queue, level, true, false));
      most_values = static_cast<double>(problem->u.size());
      step(*problem);
      for (int pass = 0; pass < adaptations; ++pass) {
        auto const marks = random_marks(problem->u.extent_int(0), 0.002);
        problem->method->adapt(queue, to_device(queue, "trowel::bench::marks", marks), problem->u);
        most_values = static_cast<double>(problem->u.size());
      }
    });
    job.counters[adaptations > 0 ? "state_copies_adapting" : "state_copies"] =
        peak / (sizeof(double) * most_values);
  }
  problem->method->check(queue, 0, problem->u);
  job.call = [=] { step(*problem); };
  job.items = 5 * problem->nodes();
  return job;
}

Registration const solver_benchmarks([] {
  int const level = detail::on_gpu ? 6 : 5;
  add("dg/rhs_euler3d/trowel", level, time_rhs<false>);
  add("dg/rhs_euler3d_shock_mortar/trowel", level, time_rhs<true>);
  if (!detail::on_gpu) {
    add("dg/rhs_euler3d/scalar", level, time_scalar_rhs<false>);
    add("dg/rhs_euler3d_shock_mortar/scalar", level, time_scalar_rhs<true>);
  }
  add("dg/rhs_euler3d_small/trowel", 3, time_rhs<false>);
  add("dg/rhs_euler3d_shock_mortar_small/trowel", 3, time_rhs<true>);
  add("dg/rhs_euler3d_tenfold/trowel", level, time_tenfold);
  add("dg/step_shock_mortar/trowel", level, time_step);
  add("dg/step_shock_mortar_limited/trowel", level, time_limited_step);
  add("dg/adapt/trowel", level, time_adapt);
});
}  // namespace
}  // namespace trowel::bench
