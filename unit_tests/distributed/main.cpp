#include <distributed/ranks.hpp>

#include <cstring>

namespace {
trowel::Communicator ranks;
}

trowel::Communicator const& trowel::test::all_ranks() { return ranks; }

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
#if TROWEL_HAS_MPI
  bool const uses_mpi = argc > 1 && std::strcmp(argv[1], "--mpi") == 0;
  if (uses_mpi) {
    MPI_Init(&argc, &argv);
    ranks = trowel::Communicator::world();
  }
#endif
  Kokkos::initialize(argc, argv);
  int const status = RUN_ALL_TESTS();
  Kokkos::finalize();
#if TROWEL_HAS_MPI
  if (uses_mpi) MPI_Finalize();
#endif
  return status;
}
