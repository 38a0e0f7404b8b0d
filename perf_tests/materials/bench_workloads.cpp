// The published kernels in both storages.
#include "workload_m.hpp"
#include "workload_p.hpp"

namespace trowel::bench {
namespace {
using Workload = Job (*)(Queue const&, Mixtures const&);

void add_workload(std::string const& name, Mixtures::Problem problem, std::int64_t cells, Workload workload) {
  add("materials/" + name, cells, [=](Queue const& queue, std::int64_t size) {
    return workload(queue, {problem, size});
  });
}

/// Past the caches; on a GPU, so that a kernel moves about 1 GB.
constexpr std::int64_t published_cells = Mixtures::published_cells,
                       enlarged_cells = (detail::on_gpu ? 25 : 4) * published_cells;

void add_kernel(std::string const& name, Mixtures::Problem problem, Workload compact, Workload full,
                std::int64_t enlarged = enlarged_cells) {
  for (std::int64_t cells : {published_cells, enlarged}) {
    add_workload(name + "/trowel", problem, cells, compact);
    add_workload(name + "/full", problem, cells, full);
  }
}

Registration const workload_benchmarks([] {
  using Compact = CompactStorage;
  using Full = FullStorage;
  for (auto const problem : {Mixtures::geometric, Mixtures::random}) {
    std::string const of = problem == Mixtures::random ? "_random" : "_geometric";
    add_kernel("m_density" + of, problem, mean_density<Compact>, mean_density<Full>);
    add_kernel("m_pressure" + of, problem, ideal_pressure<Compact, Loop::entries>,
               ideal_pressure<Full, Loop::entries>);
    add_kernel("m_pressure_by_material" + of, problem, ideal_pressure<Compact, Loop::fused_materials>,
               ideal_pressure<Full, Loop::separate_materials>);
    for (std::int64_t cells : {published_cells, enlarged_cells}) {
      add_workload("m_pressure_by_material" + of + "/separate", problem, cells,
                   ideal_pressure<Compact, Loop::separate_materials>);
      add_workload("m_neighbours" + of + "/holders", problem, cells, neighbour_density<Compact, true>);
    }
    add_kernel("m_neighbours" + of, problem, neighbour_density<Compact>, neighbour_density<Full>);
  }
  // Only a quarter of the cells are mixed.
  add_kernel("p1_scale_mixed", Mixtures::diamonds, scale_mixed<Compact>, scale_mixed<Full>,
             4 * enlarged_cells);
  add_kernel("p2_root", Mixtures::diamonds, root_in_parts<Compact>, root_in_parts<Full>);
  add_kernel("p3_root_then_mean", Mixtures::diamonds, root_then_mean<Compact>, root_then_mean<Full>);
  add_kernel("p4_weigh_parts", Mixtures::diamonds, weigh_parts<Compact>, weigh_parts<Full>);
  add_kernel("p5_two_passes", Mixtures::layers, two_passes<Compact>, two_passes<Full>);
  add_kernel("p6_tensor", Mixtures::layers, scale_tensor<Compact>, scale_tensor<Full>);
});
}  // namespace
}  // namespace trowel::bench
