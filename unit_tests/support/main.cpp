#include <support/support.hpp>

#ifdef TROWEL_HAS_MPI
#include <common/launched_ranks.hpp>
#include <support/ranks.hpp>
#endif

#include <cstdlib>
#include <filesystem>

std::string trowel::test::reference_folder() {
  char const* const chosen = std::getenv("TROWEL_SHARED_DIR");
  std::string folder = std::string(chosen ? chosen : TROWEL_SHARED_DIR) + "/reference/";
  if (std::filesystem::is_directory(folder)) return folder;
  if (std::getenv("CI")) ADD_FAILURE() << "CI requires the folder " << folder;
  return "";
}

// The module distributed defines this, as 0 or 1.
#ifdef TROWEL_HAS_MPI
namespace {
trowel::Communicator launched_communicator;
}
trowel::Communicator const& trowel::test::all_ranks() { return launched_communicator; }
#endif

int main(int argc, char** argv) {
#ifdef TROWEL_HAS_MPI
  trowel::examples::LaunchedRanks const launched;
  launched_communicator = launched.communicator();
#endif
  testing::InitGoogleTest(&argc, argv);
  // Kokkos's threads do not survive a plain fork.
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  Kokkos::ScopeGuard const kokkos(argc, argv);
  return RUN_ALL_TESTS();
}
