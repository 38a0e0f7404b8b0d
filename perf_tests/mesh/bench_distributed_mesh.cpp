// Meshes that grow with the ranks that mpiexec starts. The size is the cells of a rank, and an item is one of
// them. The counter peak_MB covers the whole process, so run one benchmark at a time to read it.
#include <harness/harness.hpp>
#include <harness/ranks.hpp>
#include <trowel/mesh.hpp>

#include <sys/resource.h>

#include <cmath>

namespace trowel::bench {
namespace {
constexpr int side = 64;

double peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024e-6;
}

/// A cube of `bricks` to a side for each rank, stacked as evenly as halving allows.
std::array<int, 3> divisions_for(int bricks) {
  std::array<int, 3> divisions = {bricks, bricks, bricks};
  int ranks = all_ranks().size(), axis = 0;
  for (; ranks % 2 == 0; ranks /= 2) divisions[axis++ % 3] *= 2;
  divisions[axis % 3] *= ranks;
  return divisions;
}

void add_mesh(std::string const& name, DistributedMesh (*make)()) {
  add_collective(name, std::int64_t{side} * side * side, 1, [=](Queue const&, std::int64_t cells) {
    double const before = peak_megabytes();
    DistributedMesh const mesh = make();
    Job job{[=] { make(); }, 0, static_cast<double>(cells)};
    job.counters["peak_MB"] = all_ranks().max(peak_megabytes() - before);
    job.counters["ghosts"] = all_ranks().max(mesh.local().cell_count() - mesh.owned_cell_count());

    std::int64_t nodes = 1;
    for (int bricks : divisions_for(side)) nodes *= bricks + 1;
    require_error_within(static_cast<double>(std::abs(node_ownership(mesh).global_count - nodes)), 0);
    require_error_within(std::abs(measure(mesh) - 1), 1e-13);
    return job;
  });
}

Registration const mesh_benchmarks([] {
  add_mesh("mesh/box/trowel", [] { return box_mesh(all_ranks(), CellType::hex8, divisions_for(side)); });
  add_mesh("mesh/partition_and_refine/trowel",
           [] { return partition(all_ranks(), box_mesh(CellType::hex8, divisions_for(1)), 6); });
});
}  // namespace
}  // namespace trowel::bench
