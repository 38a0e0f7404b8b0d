#include "samples.hpp"

#include <support/support.hpp>
#include <trowel/basis.hpp>
#include <trowel/mesh.hpp>

#include <algorithm>
#include <cmath>

namespace {
using namespace trowel;
using test::cell_types;
using test::expect_refusal;
using test::mixed_square;
using test::moved;

TEST(Mesh, holds_mixed_cells_and_overlapping_groups) {
  Mesh const mesh = mixed_square();
  EXPECT_EQ(mesh.cell_count(), 3);
  EXPECT_EQ(mesh.node_count(), 7);
  EXPECT_EQ(mesh.groups().size(), 6U);
  EXPECT_EQ(mesh.group(2, "steel").tag, 5);
  EXPECT_LT(reference::relative_error(signed_cell_measures(mesh), {-0.25, 0.375, 0.375}), 1e-15);
  EXPECT_DOUBLE_EQ(measure(mesh, 5), 0.625);
  EXPECT_EQ(group_cells(mesh, 5), (std::vector{0, 1}));
  EXPECT_EQ(group_nodes(mesh, 1, 1), (std::vector{1, 2, 4, 5}));
  EXPECT_EQ(group_nodes(mesh, 0, 1), std::vector{5});
  EXPECT_EQ(bounding_box(mesh).upper, (std::array<double, 3>{1, 1, 0}));
  EXPECT_EQ(boundary_facets(mesh).size(), 6U);
  EXPECT_TRUE(group_facets(mesh, 7).empty());
  auto const facets = group_facets(mesh, 1);
  ASSERT_EQ(facets.size(), 2U);
  EXPECT_EQ((std::vector{facets[0].cell, facets[0].side, facets[1].cell, facets[1].side}),
            (std::vector{0, 2, 1, 1}));
  expect_refusal([&] { mesh.group(2, "iron"); }, {"\"iron\"", "5 \"steel\", 6"});
  expect_refusal([&] { measure(mesh, 1); }, {"group 1 of dimension 2"});
}

TEST(Mesh, refuses_wrong_arrays) {
  std::vector<double> const x = {0, 0, 1, 0, 0, 1, 1, 1};
  ElementBlock const triangle{CellType::tri3, {0, 1, 2}};
  expect_refusal([&] { Mesh(4, x, {triangle}); }, {"dimension 4"});
  expect_refusal([&] { Mesh(3, x, {triangle}); }, {"8 coordinates"});
  expect_refusal([&] { Mesh(2, x, {}); }, {"0 cells"});
  expect_refusal([&] { Mesh(2, {0, 0, 1, NAN, 0, 1}, {triangle}); }, {"node 1", "nan"});
  expect_refusal([&] { Mesh(2, x, {{CellType::tri3, {0, 1, 4}}}); }, {"node 4", "[0, 4)"});
  expect_refusal([&] { Mesh(2, x, {{CellType::tri3, {0, 1}}}); }, {"2 node numbers"});
  expect_refusal([&] { Mesh(2, x, {{CellType::tri3, {0, 1, 2}, {1, 1}}}); }, {"2 groups for 1"});
  expect_refusal([&] { Mesh(2, x, {{CellType::tri3, {0, 1, 2}, {}, {{1, 1}}}}); }, {"more_groups"});
  expect_refusal([&] { Mesh(2, x, {triangle, {CellType::tet4, {0, 1, 2, 3}}}); }, {"block 1 (tet4)"});
  expect_refusal([&] { Mesh(2, x, {triangle, {CellType::line3, {0, 1, 2}}}); }, {"line3 and tri3"});
  expect_refusal([&] { Mesh(2, x, {triangle}).with_coordinates({0, 0}); }, {"2 new", "need 8"});
  expect_refusal(
      [&] {
        group_facets(Mesh(2, x, {triangle, {CellType::line2, {0, 3}, {1}}}), 1);
      },
      {"no cell"});
}

TEST(Mesh, refuses_a_tangled_or_degenerate_cell_by_its_number) {
  std::vector<double> const x = {0, 0, 1, 0, 0, 1, 1, 1, 0.4, 0.4, 0.1, 0.9};
  ElementBlock const good{CellType::tri3, {0, 1, 2, 1, 2, 3}};
  for (ElementBlock const& bad : std::vector<ElementBlock>{{CellType::quad4, {0, 1, 2, 3}},
                                                           {CellType::quad4, {0, 1, 4, 2}},
                                                           {CellType::tri3, {1, 5, 2}},
                                                           {CellType::tri3, {1, 1, 2}}}) {
    expect_refusal<InvalidCell>([&] { Mesh(2, x, {good, bad}); }, {"cell 2", "tangled or degenerate"});
  }
}

TEST(Mesh, finds_a_fold_that_lies_between_the_nodes) {
  // (x, y) -> (x, y ((x - 0.6)^2 + gap)) has the determinant (x - 0.6)^2 + gap, which is positive at all
  // nodes.
  for (CellType type : {CellType::quad8, CellType::quad9, CellType::hex20, CellType::hex27}) {
    Mesh const cube = box_mesh(type, {1, 1, 1}, {-1, -1, -1}, {1, 1, 1});
    auto const pinch = [&](double gap) {
      return moved(cube, [=](double* x) { x[1] *= (x[0] - 0.6) * (x[0] - 0.6) + gap; });
    };
    EXPECT_GT(measure(pinch(1e-3)), 0);
    expect_refusal<InvalidCell>([&] { pinch(-1e-3); }, {"cell 0"});
  }
}

TEST(Mesh, accepts_cells_that_are_tiny_thin_or_far_away) {
  for (CellType type : cell_types) {
    Mesh const box = box_mesh(type, {1, 1, 1});
    Mesh const tiny =
        moved(box, [&](double* x) { std::for_each(x, x + box.dimension(), [](double& y) { y *= 1e-20; }); });
    EXPECT_NEAR(measure(tiny) * std::pow(1e20, box.dimension()), 1, 1e-14);
    EXPECT_NEAR(measure(moved(box, [](double* x) { x[1] *= 1e-9; })), 1e-9, 1e-23);
    EXPECT_NEAR(measure(moved(box, [](double* x) { x[0] += 1e9; })), 1, 1e-14);
  }
}

TEST(Box, has_its_cells_sides_and_measure) {
  for (CellType type : cell_types) {
    basis::ReferenceCell const& cell = basis::reference_cell(type);
    SCOPED_TRACE(cell.name);
    Mesh const box = box_mesh(type, {2, 3, 4}, {-1, 0, 1}, {1, 0.3, 6});
    bool const is_3d = cell.dimension == 3, is_simplex = basis::is_simplex(cell.shape);
    EXPECT_EQ(box.cell_count(), is_3d ? 24 * (is_simplex ? 6 : 1) : 6 * (is_simplex ? 2 : 1));
    EXPECT_EQ(group_nodes(box, cell.dimension, 1).size(), std::size_t(box.node_count()));
    for (double m : signed_cell_measures(box)) ASSERT_NEAR(m * box.cell_count(), is_3d ? 3 : 0.6, 1e-13);
    std::size_t const facets_per_brick = is_3d && is_simplex ? 2 : 1;
    EXPECT_EQ(boundary_facets(box).size(), is_3d ? 52 * facets_per_brick : 10);
    int const top = box.group(cell.dimension - 1, "ymax").tag;
    EXPECT_EQ(group_facets(box, top).size(), is_3d ? 8 * facets_per_brick : 2);
    for (int node : group_nodes(box, cell.dimension - 1, top))
      EXPECT_EQ(box.coordinates()[node * cell.dimension + 1], 0.3);
  }
  expect_refusal([] { box_mesh(CellType::line2, {1, 1, 1}); }, {"line2"});
  expect_refusal([] { box_mesh(CellType::hex8, {1, 0, 1}); }, {"0 divisions", "along y"});
  expect_refusal([] { box_mesh(CellType::tri3, {1, 1}, {0, 0}, {-1, 1}); }, {"from 0 to -1"});
  expect_refusal([] { box_mesh(CellType::hex8, {10000, 10000, 10000}); }, {"1e+12"});
}

TEST(Refine, keeps_curved_geometry_orientation_and_conformity) {
  // A mirror image of a shear that every second-order cell holds exactly. Its determinant is -1.
  auto const bend = [](double* x) { x[1] = 0.3 * x[0] * x[0] - x[1]; };
  auto const mirror = [](double* x) { x[1] = -x[1]; };
  for (CellType type : cell_types) {
    SCOPED_TRACE(basis::reference_cell(type).name);
    Mesh const box = box_mesh(type, {2, 1, 1}), fine_box = box_mesh(type, {8, 4, 4});
    Mesh const fine = refine(box.order() == 2 ? moved(box, bend) : moved(box, mirror), 2);
    int const dimension = box.dimension();
    EXPECT_EQ(fine.cell_count(), fine_box.cell_count());
    EXPECT_EQ(fine.node_count(), fine_box.node_count());
    EXPECT_EQ(boundary_facets(fine).size(), boundary_facets(fine_box).size());
    for (double m : signed_cell_measures(fine)) ASSERT_NEAR(m * fine.cell_count(), -1, 1e-13);
    EXPECT_EQ(group_facets(fine, 4).size(), group_facets(fine_box, 4).size());
    EXPECT_EQ(group_nodes(fine, dimension - 1, 4).size(), group_nodes(fine_box, dimension - 1, 4).size());
    for (int node : group_nodes(fine, dimension - 1, 4)) {
      double const* const x = &fine.coordinates()[node * dimension];
      ASSERT_NEAR(x[1], (box.order() - 1) * 0.3 * x[0] * x[0] - 1, 1e-15);
    }
  }
}

TEST(Refine, children_fill_their_distorted_parent) {
  reference::Random random(7);
  for (CellType type : cell_types) {
    Mesh const coarse = moved(box_mesh(type, {3, 2, 2}, {0, 0, 0}, {3, 2, 2}), [&](double* x) {
      x[0] += 0.6 * x[1] * (x[0] - 1.5) * (x[1] - 2) / 2 + random.real(-0.02, 0.02);
      x[1] += random.real(-0.02, 0.02);
    });
    Mesh const fine = refine(coarse);
    std::vector<double> const children = signed_cell_measures(fine.with_coordinates(fine.coordinates()));
    std::vector<double> sums(coarse.cell_count());
    for (std::size_t c = 0; c < children.size(); ++c) sums[c >> coarse.dimension()] += std::abs(children[c]);
    EXPECT_LT(reference::relative_error(sums, signed_cell_measures(coarse)), 1e-13);
  }
}

TEST(Refine, keeps_all_groups_of_a_mixed_mesh) {
  Mesh const fine = refine(mixed_square(), 2);
  EXPECT_EQ(fine.cell_count(), 48);
  EXPECT_EQ(fine.node_count(), 45);
  EXPECT_NEAR(measure(fine, fine.group(2, "steel").tag), 0.625, 1e-15);
  EXPECT_NEAR(measure(fine, 6), 0.375, 1e-15);
  EXPECT_EQ(group_facets(fine, 1).size(), 8U);
  int const corner = group_nodes(fine, 0, 1).at(0);
  EXPECT_EQ(fine.coordinates()[2 * corner] + fine.coordinates()[2 * corner + 1], 2);
}

TEST(Refine, refuses_a_level_that_cannot_fit) {
  Mesh const box = box_mesh(CellType::tet4, {1, 1, 1});
  EXPECT_EQ(refine(box, 0).cell_count(), 6);
  expect_refusal([&] { refine(box, -1); }, {"-1 levels"});
  expect_refusal([&] { refine(box, 10); }, {"10 levels", "6.44e+09 cells"});
  expect_refusal([&] { refine(box, 2000000000); }, {"2000000000 levels"});
}
}  // namespace
