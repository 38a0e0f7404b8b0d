#include <common/outputs.hpp>
#include <common/ranks.hpp>
#include <fem/input.hpp>
#include <fem/solver.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace trowel::examples {
namespace {
/// The largest value at a node, or the largest length if u is a vector.
double largest(FemSolution const& solution) {
  std::size_t const components = solution.space.components();
  double most = -std::numeric_limits<double>::infinity();
  for (std::size_t k = 0; k < solution.u.size(); k += components) {
    double const* const u = &solution.u[k];
    most = std::max(most, components == 1 ? u[0] : std::hypot(u[0], u[1], components == 3 ? u[2] : 0));
  }
  return solution.space.communicator().max(most);
}

void print_report(FemOptions const& options, FemSolution const& solution, bool as_json) {
  auto const& steps = solution.history.steps;
  std::int64_t const cells = solution.mesh.global_cell_count(), unknowns = solution.space.global_size();
  int const ranks = solution.space.communicator().size();
  if (as_json) {
    std::vector<double> residuals;
    std::vector<int> linear_iterations;
    for (NewtonStep const& step : steps) {
      residuals.push_back(step.residual);
      linear_iterations.push_back(step.linear_iterations);
    }
    print_json({{"backend", backend_name()},
                {"ranks", ranks},
                {"problem", options.problem},
                {"order", options.order},
                {"cells", cells},
                {"unknowns", unknowns},
                {"free_unknowns", solution.free_unknowns},
                {"nonzeros", solution.nonzeros},
                {"converged", solution.history.failure.empty()},
                {"newton_iterations", steps.size()},
                {"residuals", residuals},
                {"linear_iterations", linear_iterations},
                {"max_u", largest(solution)},
                {"integral_u", solution.integral}});
    return;
  }
  fmt::print("{} of order {} on {}{}: {} cells, {} unknowns ({} free), {} matrix entries\n\n",
             options.problem, options.order, backend_name(),
             ranks > 1 ? fmt::format(", {} ranks", ranks) : "", cells, unknowns, solution.free_unknowns,
             solution.nonzeros);
  fmt::print("Newton step  relative residual  step length  linear iterations\n");
  for (std::size_t k = 0; k < steps.size(); ++k) {
    fmt::print("{:11}  {:17.2e}  {:11.3g}  {:17}\n", k + 1, steps[k].residual, steps[k].length,
               steps[k].linear_iterations);
  }
  if (!solution.history.failure.empty()) return;
  char const* const name = solution.space.components() == 1 ? "u" : "|u|";
  fmt::print("\nmax {0} = {1:.12g}, integral of {0} = {2:.12g}\n", name, largest(solution),
             solution.integral);
}

void check_options(FemOptions const& options) {
  if (options.problem != "poisson" && options.problem != "nonlinear" && options.problem != "hyperelastic") {
    throw InvalidArgument(
        fmt::format("--problem is '{}', need poisson, nonlinear or hyperelastic", options.problem));
  }
  // The squares of residuals must stay in range.
  if (double const size = std::abs(options.load); size != 0 && !(size >= 1e-100 && size <= 1e100))
    throw InvalidArgument(fmt::format("--load is {}, need 0 or a size from 1e-100 to 1e100", options.load));
  if (options.max_iterations < 1)
    throw InvalidArgument(fmt::format("--max-iterations is {}, need 1 or more", options.max_iterations));
}

FemSolution solve_file(Communicator const& ranks, std::string const& path, int levels,
                       FemOptions const& options) {
  Progress progress;
  progress.show("making the mesh");
  return solve_problem(load_mesh(ranks, path, levels), options, progress);
}
}  // namespace
}  // namespace trowel::examples

int main(int argc, char** argv) {
  using namespace trowel::examples;
  FemOptions options;
  std::string mesh_path, output;
  int levels = 0;
  CommandLine command_line("trowel-fem",
                           "Solves a finite-element problem with u = 0 on the boundary, by Newton's method.");
  command_line.add("mesh", &mesh_path, "A Gmsh file; without one, the unit cube in 8 x 8 x 8 hexahedra");
  command_line.add("--problem", &options.problem, "poisson, nonlinear or hyperelastic");
  command_line.add("--order", &options.order, "1 or 2; up to 4 on quadrilaterals and hexahedra");
  command_line.add("--refine", &levels, "How often to cut each cell into 4 or 8");
  command_line.add("--quadrature", &options.quadrature_points,
                   "Gauss points in each direction of a quadrilateral or hexahedron; 0 for the order plus 1");
  command_line.add("--load", &options.load, "A factor on the source term");
  command_line.add("--max-iterations", &options.max_iterations, "The most Newton steps");
  command_line.add("--output", &output, "A VTU file for the solution; on several ranks, a PVTU file");
  return run_on_ranks(command_line, argc, argv, [&](trowel::Communicator const& ranks) {
    check_options(options);
    on_first_rank(ranks, "--output", [&] { check_outputs({mesh_path}, vtk_outputs(ranks, output)); });
    FemSolution const solution = solve_file(ranks, mesh_path, levels, options);
    bool const has_converged = solution.history.failure.empty();
    if (has_converged && !output.empty()) write_solution(output, solution);
    print_report(options, solution, command_line.json());
    flush_output();
    if (!has_converged && ranks.rank() == 0)
      fmt::print(stderr, "trowel-fem: Newton's method did not converge: {}\n", solution.history.failure);
    return has_converged ? 0 : 1;
  });
}
