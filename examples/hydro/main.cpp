#include <common/outputs.hpp>
#include <common/ranks.hpp>
#include <common/report.hpp>
#include <hydro/output.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace trowel::hydro {
namespace {
struct Options {
  std::string file, profile, output;
  std::vector<int> cells;
};

struct Run {
  Problem problem;
  Totals start, end;
  int ranks;
  std::int64_t steps;
  double seconds;
};

Run simulate(Communicator const& ranks, Options const& options) {
  Problem const problem = read_problem(options.file, options.cells, ranks.size());
  if (ranks.rank() == 0) {
    examples::check_outputs({options.file},
                            examples::vtk_outputs(ranks, options.output, {{"--profile", options.profile}}));
  }

  Queue const queue;
  Flow flow = start_flow(queue, ranks, problem);
  Totals const start = sum_totals(queue, flow);

  examples::Progress progress;
  Kokkos::Timer const timer;
  while (take_step(queue, problem, flow)) {
    if (ranks.rank() > 0 || !progress.is_due()) continue;
    progress.show(fmt::format("step {}, time {:.4g} of {}", flow.steps, flow.time, problem.end_time));
  }
  double const seconds = timer.seconds();

  if (!options.profile.empty()) write_profile(queue, flow, problem.grid, options.profile);
  if (!options.output.empty()) write_fields(queue, flow, options.output);
  return {problem, start, sum_totals(queue, flow), ranks.size(), flow.steps, seconds};
}

double drift(double start, double end) { return end == start ? 0 : std::abs(end - start) / start; }

void print_table(Run const& run) {
  Grid const& grid = run.problem.grid;
  std::string shape = std::to_string(grid.axes[0].cells);
  for (int d = 1; d < grid.dimension; ++d) shape += fmt::format(" x {}", grid.axes[d].cells);
  fmt::print("{}: {} cells, {} of them mixed at time {}\n", run.problem.source, shape, run.end.mixed_cells,
             run.problem.end_time);
  fmt::print("{} steps in {:.3g} s on {}{}\n\n", run.steps, run.seconds, backend_name(),
             run.ranks > 1 ? fmt::format(", {} ranks", run.ranks) : "");
  fmt::print("{:<16} {:>10} {:>12} {:>12} {:>9}\n", "material", "cells", "volume", "mass", "drift");
  for (std::size_t m = 0; m < run.end.materials.size(); ++m) {
    MaterialTotals const& end = run.end.materials[m];
    fmt::print("{:<16} {:>10} {:>12.6g} {:>12.6g} {:>9.1e}\n", run.problem.materials[m].name, end.cells,
               end.volume, end.mass, drift(run.start.materials[m].mass, end.mass));
  }
  fmt::print("\nmass {:.6g} (drift {:.1e}), energy {:.6g} (drift {:.1e})\n", run.end.mass,
             drift(run.start.mass, run.end.mass), run.end.energy, drift(run.start.energy, run.end.energy));
}

void print_object(Run const& run) {
  auto materials = nlohmann::ordered_json::array();
  for (std::size_t m = 0; m < run.end.materials.size(); ++m) {
    MaterialTotals const& end = run.end.materials[m];
    materials.push_back({{"name", run.problem.materials[m].name},
                         {"cells", end.cells},
                         {"volume", end.volume},
                         {"mass", end.mass},
                         {"mass_drift", drift(run.start.materials[m].mass, end.mass)}});
  }
  examples::print_json({{"backend", backend_name()},
                        {"ranks", run.ranks},
                        {"dimension", run.problem.grid.dimension},
                        {"cells", run.problem.grid.cell_count()},
                        {"time", run.problem.end_time},
                        {"steps", run.steps},
                        {"seconds", run.seconds},
                        {"mixed_cells", run.end.mixed_cells},
                        {"mass", run.end.mass},
                        {"energy", run.end.energy},
                        {"mass_drift", drift(run.start.mass, run.end.mass)},
                        {"energy_drift", drift(run.start.energy, run.end.energy)},
                        {"materials", materials}});
}
}  // namespace
}  // namespace trowel::hydro

int main(int argc, char** argv) {
  trowel::hydro::Options options;
  trowel::examples::CommandLine command_line(
      "trowel-hydro", "Solves the Euler equations for several ideal gases with sharp interfaces.");
  command_line.add("problem", &options.file, "A problem's JSON file; without one, a shock tube of two gases");
  command_line.add("--cells", &options.cells, "NX[,NY[,NZ]] cells in place of the problem's");
  command_line.add("--profile", &options.profile,
                   "Write the row of cells through the middle to this CSV file");
  command_line.add("--output", &options.output,
                   "Write all cells to this VTU file; on several ranks, to PVTU");

  return trowel::examples::run_on_ranks(command_line, argc, argv, [&](trowel::Communicator const& ranks) {
    trowel::hydro::Run const run = trowel::hydro::simulate(ranks, options);
    command_line.json() ? print_object(run) : print_table(run);
    return 0;
  });
}
