#include "whole_mesh.hpp"

#include <support/ranks.hpp>
#include <support/support.hpp>
#include <support/table.hpp>
#include <trowel/io.hpp>
#include <trowel/mesh.hpp>

#include <set>

namespace {
using namespace trowel;

TEST(AcrossRanks, the_published_meshes_are_partitioned_and_refined_as_in_one_place) {
  if (test::reference_folder().empty() || !TROWEL_HAS_METIS) GTEST_SKIP();
  std::string const folder = test::reference_folder() + "meshes/";
  std::set<std::string> seen;
  for (test::Row const& row : test::read_table(folder + "expected.csv")) {
    if (!seen.insert(row.at("file")).second) continue;
    SCOPED_TRACE(row.at("file"));
    Mesh const whole = read_gmsh_file(folder + row.at("file")).mesh;
    DistributedMesh const coarse = partition(test::all_ranks(), whole), fine = refine(coarse);
    test::expect_parts_of(whole, coarse);
    test::expect_parts_of(refine(whole), fine);
    EXPECT_NEAR(measure(fine) / std::stod(row.at("measure")), 1, 1e-11);
    EXPECT_LT(test::imbalance(fine), 1.01 + 8.0 / whole.cell_count());
  }
  EXPECT_EQ(seen.size(), 13U);
}
}  // namespace
