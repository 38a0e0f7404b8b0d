// The published meshes against expected.csv, which meshio and scikit-fem made.
#include <support/support.hpp>
#include <support/table.hpp>
#include <trowel/io.hpp>
#include <trowel/mesh.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace {
using namespace trowel;

std::string list_types(std::vector<ElementBlock> const& blocks) {
  std::string list;
  for (ElementBlock const& block : blocks) {
    list += (list.empty() ? "" : ";") + std::string(basis::reference_cell(block.type).name) + "=" +
            std::to_string(block.size());
  }
  return list;
}

std::string list_groups(Mesh const& mesh) {
  std::map<std::pair<int, int>, int> sizes;
  for (auto const* blocks : {&mesh.cells(), &mesh.markers()}) {
    for (ElementBlock const& block : *blocks) {
      int const dimension = basis::reference_cell(block.type).dimension;
      for (int tag : block.groups) ++sizes[{dimension, tag}];
      for (GroupMember const& member : block.more_groups) ++sizes[{dimension, member.tag}];
    }
  }
  std::string list;
  for (auto const& [dimension, tag, name] : mesh.groups()) {
    list += (list.empty() ? "" : ";") + std::to_string(dimension) + ":" + std::to_string(tag) + ":" + name +
            "=" + std::to_string(sizes[{dimension, tag}]);
  }
  return list;
}

/// The columns that a refinement keeps, or multiplies by a known factor.
void expect_geometry(Mesh const& mesh, test::Row const& row, int levels) {
  int const dimension = mesh.dimension();
  auto const measures = signed_cell_measures(mesh);
  EXPECT_EQ(boundary_facets(mesh).size(), std::stoul(row.at("boundary_facets")) << levels * (dimension - 1));
  EXPECT_EQ(std::count_if(measures.begin(), measures.end(), [](double m) { return m < 0; }),
            std::stol(row.at("reversed_cells")) << levels * dimension);
  EXPECT_NEAR(measure(mesh) / std::stod(row.at("measure")), 1, 1e-11);
  for (std::string const& entry : test::split(row.at("group_measures"), ';')) {
    auto const tag_and_value = test::split(entry, '=');
    EXPECT_NEAR(measure(mesh, std::stoi(tag_and_value[0])) / std::stod(tag_and_value[1]), 1, 1e-11);
  }
}

TEST(ReferenceMeshes, give_the_expected_counts_and_measures_and_keep_them_under_refinement) {
  if (test::reference_folder().empty()) GTEST_SKIP();
  std::string const folder = test::reference_folder() + "meshes/";
  std::set<std::string> seen;
  for (test::Row const& row : test::read_table(folder + "expected.csv")) {
    if (!seen.insert(row.at("file")).second) continue;
    SCOPED_TRACE(row.at("file"));
    GmshFile const file = read_gmsh_file(folder + row.at("file"));
    Mesh const& mesh = file.mesh;
    EXPECT_EQ(file.version, row.at("format"));
    EXPECT_EQ(file.is_binary ? "binary" : "ascii", row.at("encoding"));
    EXPECT_EQ(mesh.dimension(), std::stoi(row.at("dim")));
    EXPECT_EQ(file.listed_nodes, std::stoi(row.at("nodes_in_file")));
    EXPECT_EQ(*std::max_element(file.node_tags.begin(), file.node_tags.end()),
              std::stoi(row.at("max_node_tag")));
    EXPECT_EQ(mesh.node_count(), std::stoi(row.at("nodes_used")));
    EXPECT_EQ(list_types(mesh.cells()), row.at("cells"));
    EXPECT_EQ(list_types(mesh.markers()), row.at("lower_cells"));
    EXPECT_EQ(list_groups(mesh), row.at("physical_groups"));
    auto const [lower, upper] = bounding_box(mesh);
    double const longest = std::max({upper[0] - lower[0], upper[1] - lower[1], upper[2] - lower[2]});
    EXPECT_NEAR(longest / std::stod(row.at("L")), 1, 1e-11);
    expect_geometry(mesh, row, 0);

    Mesh const fine = refine(mesh);
    expect_geometry(fine, row, 1);
    for (PhysicalGroup const& group : mesh.groups()) {
      if (group.dimension != mesh.dimension() - 1) continue;
      EXPECT_EQ(group_facets(fine, group.tag).size(), group_facets(mesh, group.tag).size()
                                                          << group.dimension);
    }
  }
  EXPECT_EQ(seen.size(), 13U);
}
}  // namespace
