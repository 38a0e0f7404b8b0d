// The right-hand side and adaptation, for the Euler equations in 3D at degree 3 with Ranocha's flux. A size
// is the level of the tree; the items are nodes.
#include <dg/sample_tree.hpp>
#include <harness/harness.hpp>
#include <reference/dg_solver.hpp>

#include <memory>

namespace trowel::bench {
/// Sound waves on a stream, with a front every `1 / fronts` along x.
struct WavyGas {
  double fronts;

  KOKKOS_FUNCTION dg::Values<5> operator()(Real3 const& x, double /*time*/) const {
    double const turn = 6.283185307179586, wave = math::sin(turn * (x.x + x.y)) * math::cos(turn * x.z);
    double const saw = fronts * x.x + 0.37 - math::floor(fronts * x.x + 0.37);
    return dg::Euler<3>{}.conserved(1 + 0.3 * wave + 0.8 * saw, {0.4 + 0.2 * wave, -0.3, 0.1 * wave},
                                    1 + 0.4 * wave + saw);
  }
};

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
Problem make_problem(Queue const& queue, std::int64_t level, bool shocks) {
  double const share = shocks ? 0.07 : 0;
  dg::Scheme const scheme{
      3, dg::Flux::ranocha,
      shocks ? dg::VolumeIntegral::shock_capturing : dg::VolumeIntegral::flux_differencing, dg::Flux::ranocha,
      dg::Flux::ranocha};
  auto const method = std::make_shared<Method>(queue, speckled_tree(queue, 3, static_cast<int>(level), share),
                                               dg::Euler<3>{}, scheme);
  double const fronts = shocks ? std::ceil(0.04 * (1 << level)) : 0;
  return {method, method->sample(queue, 0, WavyGas{fronts}), method->make_state(queue, "trowel::bench::du"),
          share};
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

/// A small mesh is checked against the reference, and the timed one for conservation.
template <bool Shocks>
Job time_rhs(Queue const& queue, std::int64_t level) {
  Problem const small = make_problem(queue, 3, Shocks), problem = make_problem(queue, level, Shocks);
  require_same_rhs(queue, small, plain_solver(small, 3));
  Job job{[=] { problem.method->rhs(queue, 0, problem.u, problem.du); }, 0, problem.nodes()};
  job.call();
  for (double rate : problem.method->integrals(queue, problem.du).conserved)
    require_error_within(std::abs(rate), 1e-11);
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

Registration const solver_benchmarks([] {
  int const level = detail::on_gpu ? 6 : 5;
  add("dg/rhs_euler3d/trowel", level, time_rhs<false>);
  add("dg/rhs_euler3d/trowel", level + 1, time_rhs<false>);
  add("dg/rhs_euler3d_shock_mortar/trowel", level, time_rhs<true>);
  if (!detail::on_gpu) {
    add("dg/rhs_euler3d/scalar", level, time_scalar_rhs<false>);
    add("dg/rhs_euler3d_shock_mortar/scalar", level, time_scalar_rhs<true>);
  }
  add("dg/adapt/trowel", level, time_adapt);
});
}  // namespace
}  // namespace trowel::bench
