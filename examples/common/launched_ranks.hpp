#pragma once
#include <trowel/distributed/communicator.hpp>

#include <cstdlib>

namespace trowel::examples {
/// Keeps MPI running, if a launcher such as mpiexec or srun started the program. A program that runs alone is
/// spared MPI's start and its daemon. Make it before Kokkos starts.
class LaunchedRanks {
 public:
  LaunchedRanks() {
#if TROWEL_HAS_MPI
    if (!std::getenv("PMIX_RANK") && !std::getenv("PMI_RANK")) return;
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    has_started_ = true;
#endif
  }
  LaunchedRanks(LaunchedRanks const&) = delete;
  LaunchedRanks& operator=(LaunchedRanks const&) = delete;
#if TROWEL_HAS_MPI
  ~LaunchedRanks() {
    if (has_started_) MPI_Finalize();
  }
#endif

  Communicator communicator() const { return has_started_ ? Communicator::world() : Communicator(); }

 private:
  bool has_started_ = false;
};
}  // namespace trowel::examples
