// The ghost update of a periodic 3D grid, on as many ranks as mpiexec starts. Each rank holds a cube of cells
// inside one layer of ghosts: faces, edges and corners.
#include <harness/harness.hpp>
#include <harness/ranks.hpp>
#include <scatter/petsc_peer.hpp>
#include <trowel/distributed.hpp>

#include <array>

namespace trowel::bench {
namespace {
struct Halo {
  Communicator ranks = all_ranks();
  int edge, entries;
  std::vector<int> owners, ghosts;  ///< global indices
  std::vector<Span<double>> arrays;

  Halo(Queue const& queue, int cells_per_edge, int array_count)
      : edge(cells_per_edge), entries((edge + 2) * (edge + 2) * (edge + 2)) {
    std::array<int, 3> grid{1, 1, 1};
#if TROWEL_HAS_MPI
    if (ranks.size() > 1) MPI_Dims_create(ranks.size(), 3, (grid = {}).data());
#endif
    for (int entry = 0; entry < entries; ++entry) {
      int const index = ranks.rank() * entries + entry, owner = owner_of(grid, entry);
      if (owner == index) continue;
      owners.push_back(owner);
      ghosts.push_back(index);
    }
    for (int array = 0; array < array_count; ++array)
      arrays.push_back(to_device(queue, "trowel::bench::grid", initial_values(array)));
  }

  /// The global index of the cell that one of this rank's entries stands for.
  int owner_of(std::array<int, 3> const& grid, int entry) const {
    int owner_rank = 0, owner_entry = 0;
    for (int axis = 0, rank_step = 1, entry_step = 1; axis < 3;
         rank_step *= grid[axis++], entry_step *= edge + 2) {
      int const length = grid[axis] * edge;
      int const cell =
          (ranks.rank() / rank_step % grid[axis] * edge + entry / entry_step % (edge + 2) - 1 + length) %
          length;
      owner_rank += cell / edge * rank_step;
      owner_entry += (cell % edge + 1) * entry_step;
    }
    return owner_rank * entries + owner_entry;
  }

  static double value(int array, int index) { return index + 1 + array / 16.0; }

  std::vector<double> initial_values(int array) const {
    std::vector<double> values(entries);
    for (int entry = 0; entry < entries; ++entry)
      values[entry] = value(array, ranks.rank() * entries + entry);
    return values;
  }

  Job checked_job(Queue const& queue, std::function<void()> const& call) const {
    call();
    for (int array = 0; array < static_cast<int>(arrays.size()); ++array) {
      std::vector<double> expected = initial_values(array);
      for (std::size_t i = 0; i < ghosts.size(); ++i) expected[ghosts[i] % entries] = value(array, owners[i]);
      require_error_within(reference::relative_error(to_host(queue, arrays[array]), expected), 0);
    }
    Job job{[call, kept_alive = arrays] { call(); }, 0, static_cast<double>(ghosts.size() * arrays.size())};
    job.counters["ranks"] = ranks.size();
    return job;
  }
};

Job halo_by_plan(Queue const& queue, Halo const& halo) {
  auto const plan = std::make_shared<DistributedScatter>(queue, halo.ranks,
                                                         DistributedSet::global(halo.entries, halo.owners),
                                                         DistributedSet::global(halo.entries, halo.ghosts));
  std::vector<Transfer> in_place;
  for (Span<double> const& array : halo.arrays) in_place.emplace_back(array, array);
  return halo.checked_job(queue, [=] { plan->forward(queue, in_place); });
}

#ifdef TROWEL_HAS_PETSC
Job halo_by_petsc(Queue const& queue, Halo const& halo) {
  std::vector<std::pair<double*, double*>> in_place;
  for (Span<double> const& array : halo.arrays) in_place.emplace_back(array.data(), array.data());
  auto const count = static_cast<int>(halo.ghosts.size());
  return halo.checked_job(queue,
                          petsc_scatter({halo.entries, count, halo.owners.data()},
                                        {halo.entries, count, halo.ghosts.data()}, in_place, false, true));
}
#endif

/// The size in the name is the number of arrays.
void add_halo(std::string const& implementation, int arrays, Job (*run)(Queue const&, Halo const&)) {
  add_collective("scatter/halo/" + implementation, arrays, arrays == 1 ? 1000 : 200,
                 [=](Queue const& queue, std::int64_t) { return run(queue, Halo(queue, 32, arrays)); });
}

Registration const halo_benchmarks([] {
  for (int arrays : {1, 11}) {
    add_halo("trowel", arrays, halo_by_plan);
#ifdef TROWEL_HAS_PETSC
    add_halo("petsc", arrays, halo_by_petsc);
#endif
  }
});
}  // namespace
}  // namespace trowel::bench
