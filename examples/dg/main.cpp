#include <common/outputs.hpp>
#include <common/ranks.hpp>
#include <common/report.hpp>
#include <dg/run.hpp>
#include <trowel/core/error.hpp>
#include <trowel/core/spaces.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace trowel::dg_program {
namespace {
/// Whether the errors are the expected ones; nothing if the case expects none, or was stopped early.
std::optional<bool> verdict(Case const& problem, Result const& result) {
  if (!result.is_finished || (problem.expected_l2.empty() && problem.expected_linf.empty())) return {};
  auto const agree = [&](std::vector<double> const& actual, std::vector<double> const& expected) {
    return std::equal(expected.begin(), expected.end(), actual.begin(), [&](double wanted, double found) {
      return std::abs(found - wanted) <= problem.atol + problem.rtol * std::abs(wanted);
    });
  };
  return agree(result.l2, problem.expected_l2) && agree(result.linf, problem.expected_linf);
}

void print_table(int ranks, Case const& problem, Result const& result) {
  fmt::print("{}: {}D {}, degree {}, {} elements, {} mortars\n", problem.id, problem.dimension,
             problem.is_euler ? "Euler" : "advection", problem.scheme.degree, result.elements,
             result.mortars);
  fmt::print("{} steps to time {:.6g} in {:.3g} s on {}{}: {:.3g} ns per node and stage\n", result.steps,
             result.time, result.seconds, backend_name(), ranks > 1 ? fmt::format(", {} ranks", ranks) : "",
             result.nanoseconds_per_node);
  fmt::print("  {:<8} {:>18} {:>18} {:>18} {:>11}\n", "variable", "l2", "linf", "integral", "its change");
  for (std::size_t v = 0; v < result.integrals.size(); ++v) {
    std::string const errors =
        v < result.l2.size()
            ? fmt::format("{:<8} {:>18.10e} {:>18.10e}", problem.variables[v], result.l2[v], result.linf[v])
            : "entropy";
    fmt::print("  {:<46} {:>18.10e} {:>11.2e}\n", errors, result.integrals[v],
               result.integrals[v] - result.initial_integrals[v]);
  }
  if (auto const agrees = verdict(problem, result)) {
    fmt::print("{}\n", *agrees ? "The errors are the expected ones."
                               : "WRONG: the errors are not the expected ones.");
  }
  fmt::print("\n");
}

nlohmann::ordered_json as_object(Case const& problem, Result const& result) {
  auto const agrees = verdict(problem, result);
  return {{"id", problem.id},
          {"backend", backend_name()},
          {"elements", result.elements},
          {"mortars", result.mortars},
          {"steps", result.steps},
          {"time", result.time},
          {"l2", result.l2},
          {"linf", result.linf},
          {"initial_integrals", result.initial_integrals},
          {"integrals", result.integrals},
          {"as_expected", agrees ? nlohmann::ordered_json(*agrees) : nlohmann::ordered_json()},
          {"seconds", result.seconds}};
}

/// Only a checkpoint may take the place of the one that the run starts from.
void check_files(Communicator const& ranks, std::string const& cases, Options const& options) {
  auto outputs = examples::vtk_outputs(ranks, options.output);
  examples::check_outputs({options.restart}, outputs);
  outputs.push_back({"--checkpoint", options.checkpoint});
  examples::check_outputs({cases}, outputs);
}

int run_cases(Communicator const& ranks, std::vector<Case> const& cases, Options const& options, bool json) {
  if (cases.size() > 1 && !(options.output + options.checkpoint + options.restart).empty()) {
    throw InvalidArgument(
        fmt::format("--output, --checkpoint and --restart serve one case: choose among the {} with --case",
                    cases.size()));
  }
  if (options.checkpoint_interval < 0 || (options.checkpoint_interval > 0 && options.checkpoint.empty())) {
    throw InvalidArgument("--checkpoint-interval needs a number of steps, and --checkpoint");
  }
  auto reports = nlohmann::ordered_json::array();
  bool all_right = true;
  for (Case const& problem : cases) {
    Result const result = run(ranks, problem, options);
    all_right = all_right && verdict(problem, result).value_or(true);
    json ? reports.push_back(as_object(problem, result)) : print_table(ranks.size(), problem, result);
  }
  if (json) {
    auto report = reports.back();
    if (cases.size() > 1) report["cases"] = reports;
    examples::print_json(report);
  }
  return all_right ? 0 : 1;
}
}  // namespace
}  // namespace trowel::dg_program

int main(int argc, char** argv) {
  std::string file, id;
  trowel::dg_program::Options options;
  trowel::examples::CommandLine command_line(
      "trowel-dg", "Solves advection or the Euler equations with discontinuous Galerkin elements.");
  command_line.add("cases", &file, "A JSON file of cases; without one, an adaptive blast wave in 2D");
  command_line.add("--case", &id, "Run only the case with this id");
  command_line.add("--output", &options.output,
                   "Write the last state to this VTU file; on several ranks, PVTU");
  command_line.add("--checkpoint", &options.checkpoint, "Write a checkpoint to this file at the end");
  command_line.add("--checkpoint-interval", &options.checkpoint_interval,
                   "Also write it every this many steps");
  command_line.add("--restart", &options.restart, "Go on from this checkpoint of the same case");
  command_line.add("--stop-after", &options.stop_after, "Stop after this many steps; negative for no limit");

  return trowel::examples::run_on_ranks(command_line, argc, argv, [&](trowel::Communicator const& ranks) {
    if (ranks.rank() == 0) trowel::dg_program::check_files(ranks, file, options);
    return trowel::dg_program::run_cases(ranks, trowel::dg_program::read_cases(file, id, ranks.size()),
                                         options, command_line.json());
  });
}
