#include <common/ranks.hpp>
#include <common/report.hpp>
#include <dg/formulas.hpp>
#include <dg/output.hpp>
#include <dg/run.hpp>
#include <trowel/core/machine.hpp>
#include <trowel/dg.hpp>

#include <fmt/format.h>

#include <chrono>
#include <cmath>

namespace trowel::dg_program {
namespace {
Real3 real3(Point const& x) { return {x[0], x[1], x[2]}; }

/// A CPU would take minutes over the tree before it failed to allocate the state.
void check_memory(Communicator const& ranks, Case const& problem) {
  if (!std::is_same_v<MemorySpace, Kokkos::HostSpace>) return;
  double const nodes =
      std::pow(std::ldexp(problem.scheme.degree + 1, problem.initial_level), problem.dimension);
  double const bytes = nodes * static_cast<double>(problem.variables.size() * sizeof(double)) / ranks.size();
  if (bytes <= ranks.max(detail::host_memory_limit())) return;
  throw OutOfMemory(
      fmt::format("the state of case '{}' at initial_level {}", problem.id, problem.initial_level),
      static_cast<std::size_t>(bytes));
}

/// The tree to begin on, and for a restart also the state.
dg::Checkpoint starting_point(Queue const& queue, Communicator const& ranks, Case const& problem,
                              Options const& options) {
  if (!options.restart.empty()) {
    dg::Checkpoint saved = dg::read_checkpoint(queue, ranks, options.restart);
    check_restart(problem, options.restart, saved.note);
    saved.note = problem.definition;
    return saved;
  }
  check_memory(ranks, problem);
  bool const periodic = problem.boundary == Boundary::periodic;
  dg::Tree tree(queue, ranks,
                {problem.dimension, real3(problem.lower), problem.edge, {periodic, periodic, periodic}},
                problem.initial_level);
  for (auto const& [lower, upper] : problem.boxes) tree = tree.refined(queue, {real3(lower), real3(upper)});
  return {tree, {}, 0, 0, problem.definition};
}

void adapt(Queue const& queue, Adaptation const& rule, dg::DiscretizationBase& method, dg::State& u) {
  dg::Thresholds const thresholds{rule.refine_above, rule.coarsen_below, rule.min_level, rule.max_level};
  method.adapt(queue, dg::mark_elements(queue, method.tree(), method.blending(queue, u), thresholds), u);
}

std::vector<double> all_integrals(Queue const& queue, dg::DiscretizationBase const& method,
                                  dg::State const& u) {
  dg::Integrals integrals = method.integrals(queue, u);
  if (integrals.entropy) integrals.conserved.push_back(*integrals.entropy);
  return integrals.conserved;
}

/// Steps `now` to the end, and writes the files.
Result advance(Queue const& queue, Case const& problem, Options const& options,
               dg::DiscretizationBase& method, dg::Checkpoint& now) {
  auto const save = [&] {
    method.check(queue, now.time, now.u);
    now.tree = method.tree();
    if (!options.checkpoint.empty()) dg::write_checkpoint(queue, options.checkpoint, now);
  };
  auto const is_finished = [&] {
    return now.time >= problem.end_time || (problem.max_steps && now.steps >= *problem.max_steps);
  };

  Result result{};
  result.initial_integrals = all_integrals(queue, method, now.u);
  examples::Progress progress;
  auto const start = std::chrono::steady_clock::now();
  double nodes_evaluated = 0;
  for (std::int64_t taken = 0; !is_finished() && taken != options.stop_after; ++taken) {
    if (problem.adaptation && now.steps > 0 && now.steps % problem.adaptation->interval == 0) {
      adapt(queue, *problem.adaptation, method, now.u);
    }
    double const dt = method.stable_step(queue, now.time, now.u, problem.cfl);
    if (now.time + dt == now.time)
      throw Error(fmt::format("case '{}': the step has shrunk to {} at time {}", problem.id, dt, now.time));
    bool const is_last = now.time + dt >= problem.end_time * (1 - 1e-12);
    method.step(queue, now.time, is_last ? problem.end_time - now.time : dt, now.u);
    now.time = is_last ? problem.end_time : now.time + dt;
    ++now.steps;
    nodes_evaluated += 5.0 * method.tree().global_element_count() * now.u.extent(1);
    if (options.checkpoint_interval > 0 && now.steps % options.checkpoint_interval == 0) save();
    if (method.tree().communicator().rank() == 0 && progress.is_due()) {
      progress.show(fmt::format("{}: step {}, time {:.4g} of {}, {} elements", problem.id, now.steps,
                                now.time, problem.end_time, method.tree().global_element_count()));
    }
  }
  queue.fence();
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  save();
  if (!options.output.empty()) write_solution(queue, options.output, problem, method, now.u);

  result.nanoseconds_per_node = nodes_evaluated > 0 ? result.seconds * 1e9 / nodes_evaluated : 0;
  result.elements = method.tree().global_element_count();
  result.mortars = method.tree().global_mortar_count();
  result.steps = now.steps;
  result.time = now.time;
  result.is_finished = is_finished();
  result.integrals = all_integrals(queue, method, now.u);
  return result;
}

template <class Equations, class Formula>
Result solve(Communicator const& ranks, Case const& problem, Options const& options,
             Equations const& equations, Formula const& formula) {
  Queue const queue;
  dg::Checkpoint now = starting_point(queue, ranks, problem, options);
  dg::Discretization method(queue, now.tree, equations, problem.scheme);
  if (problem.boundary == Boundary::dirichlet) method.set_boundary(dg::Dirichlet<Formula>{formula});
  if constexpr (Equations::variables > 1) {
    if (problem.boundary == Boundary::wall) method.set_boundary(dg::Wall{});
    if (problem.has_source) method.set_source(ManufacturedSource<Equations::dimension>{problem.gamma});
  }

  if (options.restart.empty()) {
    now.u = method.sample(queue, 0, formula);
    // The mesh is fitted to the initial state, which is sampled anew on each.
    for (int pass = 0; problem.adaptation && pass < problem.adaptation->max_level; ++pass) {
      adapt(queue, *problem.adaptation, method, now.u);
      now.u = method.sample(queue, 0, formula);
    }
  }
  Result result = advance(queue, problem, options, method, now);
  dg::ErrorNorms const errors = method.errors(queue, now.time, now.u, formula);
  result.l2 = errors.l2;
  result.linf = errors.linf;
  return result;
}

template <int Dimension>
Result run_in(Communicator const& ranks, Case const& problem, Options const& options) {
  dg::Euler<Dimension> const euler{problem.gamma};
  if (problem.is_euler)
    return solve(ranks, problem, options, euler, GasFormula<Dimension>{euler, problem.start});
  return solve(ranks, problem, options, dg::Advection<Dimension>{real3(problem.velocity)},
               SineWave{real3(problem.velocity)});
}
}  // namespace

Result run(Communicator const& ranks, Case const& problem, Options const& options) {
  try {
    if (problem.dimension == 1) return run_in<1>(ranks, problem, options);
    return problem.dimension == 2 ? run_in<2>(ranks, problem, options) : run_in<3>(ranks, problem, options);
  } catch (dg::UnphysicalState const& fault) {
    throw Error(fmt::format(
        "case '{}': the state is no longer physical at time {} in element {}; try a smaller cfl{}",
        problem.id, fault.time(), fault.element(),
        problem.is_euler && !problem.scheme.keep_physical ? ", or keep_physical" : ""));
  }
}
}  // namespace trowel::dg_program
