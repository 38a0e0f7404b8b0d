#include <common/program.hpp>
#include <common/report.hpp>
#include <timing/timing.hpp>
#include <tour/tour.hpp>
#include <trowel/io/gmsh.hpp>
#include <trowel/mesh.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace trowel::tour {
namespace {
/// Far above the rounding errors of any mesh that fits a machine, and far below any fault.
constexpr double tolerance = 1e-9;

struct Options {
  std::string file;
  int refinements = 0;
};

struct Findings {
  int dimension, nodes, cells, mixed_cells;
  double measure, copy_bandwidth;
  std::vector<KernelReport> kernels = {};

  double of_copy(KernelReport const& kernel) const { return kernel.bytes / kernel.seconds / copy_bandwidth; }
  bool all_right() const {
    return std::all_of(kernels.begin(), kernels.end(),
                       [](auto const& k) { return k.max_error <= tolerance; });
  }
};

/// Half a million cells for each of up to 16 threads: more than any cache holds, and done in seconds.
Mesh box_that_fills(Queue const& queue) {
  auto const side = static_cast<int>(std::round(std::cbrt(5e5 * std::min(queue.space().concurrency(), 16))));
  return box_mesh(CellType::hex8, {side, side, side});
}

Findings take_tour(Options const& options) {
  Queue const queue;
  examples::Progress progress;
  progress.show("making the mesh");
  Mesh const mesh =
      refine(options.file.empty() ? box_that_fills(queue) : read_gmsh(options.file), options.refinements);
  Composition const composition = lay_inclusion_over_groups(mesh);

  progress.show("measuring the copy bandwidth");
  Findings found{mesh.dimension(),          mesh.node_count(), mesh.cell_count(),
                 composition.mixed_cells(), measure(mesh),     timing::copy_bandwidth(queue)};
  {
    progress.show("1/5: filling");
    MaterialMap map = make_material_map(queue, composition);
    found.kernels.push_back(fill_eleven_variables(queue, map, mesh.node_count()));
    progress.show("2/5: averaging over environments");
    found.kernels.push_back(average_over_environments(queue, map, composition));
  }
  {
    progress.show("3/5: computing the residual");
    Span<double> at_corners;
    found.kernels.push_back(compute_residual(queue, mesh, at_corners));
    progress.show("4/5: scattering to the nodes");
    found.kernels.push_back(scatter_to_nodes(queue, mesh, at_corners));
  }
  progress.show("5/5: prolonging mortars");
  found.kernels.push_back(prolong_mortars(queue, mesh.dimension(), mesh.cell_count()));
  return found;
}

void print_table(Options const& options, Findings const& found) {
  fmt::print("Trowel on {}, which copies {:.1f} GB/s\n", backend_name(), found.copy_bandwidth * 1e-9);
  fmt::print("{}: {} nodes, {} cells, {} {:.13g}\n\n", options.file.empty() ? "A box" : options.file,
             found.nodes, found.cells, found.dimension == 2 ? "area" : "volume", found.measure);
  fmt::print("{:<15} {:>12} {:>8} {:>8} {:>9}  {}\n", "kernel", "time (us)", "GB/s", "of copy", "error",
             "workload");
  for (KernelReport const& kernel : found.kernels) {
    fmt::print("{:<15} {:>12.1f} {:>8.1f} {:>8.2f} {:>9.1e}  {}\n", kernel.name, kernel.seconds * 1e6,
               kernel.bytes / kernel.seconds * 1e-9, found.of_copy(kernel), kernel.max_error,
               kernel.workload);
  }
  fmt::print("\n{}\n", found.all_right() ? "Every kernel agrees with its sequential reference."
                                         : fmt::format("WRONG: an error exceeds {}.", tolerance));
  if (found.cells < 400'000) {
    fmt::print("On so small a mesh, caches and launches set the times; --refine makes it larger.\n");
  }
}

void print_object(Findings const& found) {
  auto kernels = nlohmann::ordered_json::array();
  for (KernelReport const& kernel : found.kernels) {
    kernels.push_back({{"name", kernel.name},
                       {"seconds", kernel.seconds},
                       {"bytes", kernel.bytes},
                       {"of_copy", found.of_copy(kernel)},
                       {"max_error", kernel.max_error}});
  }
  examples::print_json({{"backend", backend_name()},
                        {"dimension", found.dimension},
                        {"nodes", found.nodes},
                        {"cells", found.cells},
                        {"mixed_cells", found.mixed_cells},
                        {"measure", found.measure},
                        {"copy_bytes_per_second", found.copy_bandwidth},
                        {"kernels", kernels}});
}
}  // namespace
}  // namespace trowel::tour

int main(int argc, char** argv) {
  trowel::tour::Options options;
  trowel::examples::CommandLine command_line("trowel-tour",
                                             "Runs, checks and times Trowel's kernels on a mesh.");
  command_line.add("mesh", &options.file, "A Gmsh file of version 2.2 or 4.1; without one, a large box");
  command_line.add("--refine", &options.refinements, "Cut every cell into 4 or 8, this many times over");

  return trowel::examples::run_program(command_line, argc, argv, [&] {
    trowel::tour::Findings const found = take_tour(options);
    command_line.json() ? print_object(found) : print_table(options, found);
    return found.all_right() ? 0 : 1;
  });
}
