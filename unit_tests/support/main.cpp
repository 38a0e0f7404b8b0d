#include <support/support.hpp>

#include <cstdlib>
#include <filesystem>

std::string trowel::test::reference_folder() {
  char const* const chosen = std::getenv("TROWEL_SHARED_DIR");
  std::string folder = std::string(chosen ? chosen : TROWEL_SHARED_DIR) + "/reference/";
  if (std::filesystem::is_directory(folder)) return folder;
  if (std::getenv("CI")) ADD_FAILURE() << "CI requires the folder " << folder;
  return "";
}

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  // Kokkos's threads do not survive a plain fork.
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  Kokkos::ScopeGuard const kokkos(argc, argv);
  return RUN_ALL_TESTS();
}
