#include <fem/problem.hpp>

namespace trowel::test {
namespace {
template <class T>
Kokkos::View<T**, Kokkos::LayoutLeft> by_columns(Span<T> const& values, int columns) {
  return Kokkos::View<T**, Kokkos::LayoutLeft>(values.data(), values.size() / columns, columns);
}

fem::CrsMatrix matrix_with_rows(std::vector<std::vector<int>> const& rows) {
  Queue const queue;
  std::vector<int> offsets = {0}, columns;
  for (auto const& row : rows) {
    columns.insert(columns.end(), row.begin(), row.end());
    offsets.push_back(static_cast<int>(columns.size()));
  }
  using fem::detail::converted;
  auto const starts = to_device(queue, "test::offsets", offsets),
             entries = to_device(queue, "test::columns", columns);
  auto const values = on_device(Values(columns.size(), NAN));
  auto const size = static_cast<int>(rows.size());
  fem::CrsMatrix const matrix(
      "test::matrix", size, size, columns.size(),
      converted<fem::CrsMatrix::values_type>(queue, "test::values", values),
      converted<fem::CrsMatrix::row_map_type::non_const_type>(queue, "test::offsets", starts),
      converted<fem::CrsMatrix::index_type>(queue, "test::columns", entries));
  queue.fence();
  return matrix;
}

TEST(FemInterface, a_vector_is_changed_in_place_also_by_its_own_entry) {
  fem::Tensor<double, 2> a{{{{2, 4}}, {{6, 8}}}};
  a /= a[0][0];
  a[0] += a[1];
  a[1] -= fem::Vector<int, 2>{{1, 1}};
  a *= a[1][0];
  EXPECT_EQ((Values{a[0][0], a[0][1], a[1][0], a[1][1]}), (Values{8, 12, 4, 6}));
}

TEST(FemInterface, takes_the_callers_views_numbering_graph_and_new_coordinates) {
  // The unit square as the triangles (0, 1, 2) and (1, 3, 2), with the unknowns numbered backwards.
  Queue const queue;
  auto const x = on_device({0, 1, 0, 1, 0, 0, 1, 1});
  auto const cells = to_device(queue, "test::cells", std::vector<std::int64_t>{0, 1, 1, 3, 2, 2});
  auto const groups = to_device(queue, "test::groups", std::vector{4, 7});
  Mesh const mesh =
      make_mesh(queue, by_columns(x, 2), {make_block(queue, CellType::tri3, by_columns(cells, 3), groups)});
  EXPECT_EQ(group_cells(mesh, 7), std::vector{1});
  fem::Space<2> space(queue, mesh, 1, fem::Numbering{4, {{3, 2, 1, 2, 0, 1}}});
  EXPECT_EQ(space.node_coordinates(queue), (Values{1, 1, 0, 1, 1, 0, 0, 0}));
  fem::Assembler assembler(queue, space, Model{});
  assembler.set_parameters(queue, {2, 0, 0, 0});
  Span<double> const u = on_device(Values(4));
  fem::CrsMatrix const matrix = matrix_with_rows({{3, 2, 1, 0}, {0, 1, 2, 3}, {1, 0, 3, 2}, {3, 1, 2}});
  auto const expect_values = [&](Values const& expected) {
    assembler.jacobian(queue, u, matrix);
    EXPECT_LT(reference::relative_error(to_host(queue, matrix.values), expected), 1e-15);
  };
  expect_values({0, -1, -1, 2, -1, 2, 0, -1, 0, -1, -1, 2, 2, -1, -1});

  auto const wider = on_device({0, 2, 0, 2, 0, 0, 1, 1}), folded = on_device({0, 2, 0, 0.1, 0, 0, 1, 0.1});
  space.set_coordinates(queue, by_columns(wider, 2));
  expect_refusal<InvalidCell>([&] { space.set_coordinates(queue, by_columns(folded, 2)); }, {"cell 1"});
  expect_refusal([&] { space.set_coordinates(queue, by_columns(wider, 4)); }, {"2 x 4", "4 x 2"});
  expect_refusal(
      [&] {
        assembler.jacobian(queue, u, matrix_with_rows({{0, 1, 2}, {0, 1, 2, 3}, {0, 2, 3}, {1, 2, 3}}));
      },
      {"lacks", "row 2 and column 1"});
  expect_values({0, -2, -0.5, 2.5, -0.5, 2.5, 0, -2, 0, -2, -0.5, 2.5, 2.5, -2, -0.5});
}

TEST(FemInterface, a_fixed_row_of_the_callers_graph_is_the_identitys) {
  // The node 3 is on no cell, and so is fixed.
  Queue const queue;
  fem::Space<2> const space(queue, Mesh(2, {0, 0, 1, 0, 0, 1, 5, 5}, {{CellType::tri3, {0, 1, 2}}}), 1);
  fem::Assembler assembler(queue, space, Model{});
  assembler.set_parameters(queue, {2, 0, 0, 0});
  Span<double> const u = on_device(Values(4));
  expect_refusal(
      [&] {
        assembler.jacobian(queue, u, matrix_with_rows({{0, 1, 2}, {0, 1, 2}, {0, 1, 2}, {0}}));
      },
      {"lacks", "row 3 and column 3"});
  fem::CrsMatrix const repeating = matrix_with_rows({{0, 0, 1, 2}, {0, 1, 2}, {0, 1, 2}, {3, 0, 3}});
  assembler.jacobian(queue, u, repeating);
  EXPECT_LT(reference::relative_error(Triplets(repeating).times({1, 2, 4, 8}), {-4, 1, 3, 8}), 1e-15);
}

TEST(FemInterface, fixes_groups_of_every_dimension_by_component) {
  Queue const queue;
  Mesh const box = box_mesh(CellType::hex8, {2, 1, 1});
  Mesh const mesh(
      3, box.coordinates(),
      {box.cells()[0], box.markers()[0], {CellType::line2, {1, 0}, {1}}, {CellType::point, {11}, {1}}},
      box.groups());
  fem::Space<3, 3> const space(queue, mesh, 3);
  for (auto const& [dimension, count] : {std::pair(0, 1U), {1, 4U}, {2, 16U}, {3, 112U}}) {
    EXPECT_EQ(space.nodes_on(queue, mesh.group(dimension, 1)).size(), count);
  }
  fem::Assembler assembler(queue, space, Model{});
  assembler.set_dirichlet(queue, "xmax", 1, 5.0);
  assembler.set_dirichlet(queue, mesh.group(0, 1), fem::all_components,
                          [](Real3 x, int c) { return x.z + c; });
  EXPECT_EQ(assembler.fixed_unknowns().size(), 18U);
  Span<double> const u = on_device(Values(space.size()));
  assembler.apply_dirichlet(queue, u);
  EXPECT_EQ(inner(to_host(queue, u), Values(space.size(), 1)), 15 * 5 + 1 + 2 + 3);
}

TEST(FemInterface, refuses_what_does_not_fit) {
  Queue const queue;
  Mesh const mesh = box_mesh(CellType::tri3, {1, 1});
  expect_refusal([&] { fem::Space<3>(queue, mesh, 1); }, {"dimension 3", "dimension 2"});
  expect_refusal([&] { fem::Space<2>(queue, mesh, 3); }, {"order 3", "tri3"});
  expect_refusal([&] { fem::Space<2>(queue, mesh, 1, {4, {{0, 1, 2}}}); }, {"3 nodes", "2 cells"});
  expect_refusal([&] { fem::Space<2>(queue, mesh, 1, {4, {{0, 1, 2, 1, 2, 4}}}); }, {"cell 1", "node 4"});
  expect_refusal([&] { fem::Space<2>(queue, mesh, 1, {4, {{0, 1, 2, 1, 2, 2}}}); }, {"cell 1", "twice"});
  fem::Space<2> const space(queue, mesh, 1), elsewhere(queue, box_mesh(CellType::tri3, {1, 1}), 1);
  expect_refusal([&] { space.unknown(4); }, {"node 4", "[0, 4)"});
  expect_refusal([&] { space.unknown(0, 1); }, {"component 1", "[0, 1)"});
  expect_refusal([&] { fem::Assembler(queue, space, Model{}, {10}); }, {"10 points"});
  fem::Assembler assembler(queue, space, Model{});
  Span<double> const u = on_device(Values(4)), r = on_device(Values(4)), longer = on_device(Values(5));
  expect_refusal([&] { assembler.residual(queue, longer, r); },
                 {"Assembler::residual: u 'test::values' has 5 values, need 4"});
  expect_refusal([&] { assembler.residual(queue, u, u); }, {"overlaps"});
  expect_refusal([&] { assembler.jacobian_product(queue, u, longer, r); }, {"v '"});
  expect_refusal([&] { assembler.parameter_derivative(queue, u, 0, r); }, {"parameter 0"});
  expect_refusal([&] { assembler.jacobian(queue, u, matrix_with_rows({{0}})); }, {"1 rows, need 4"});
  expect_refusal([&] { assembler.set_dirichlet(queue, "inlet"); }, {"\"inlet\"", "xmin"});
  expect_refusal([&] { assembler.set_dirichlet(queue, 1, 1); }, {"component 1"});
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  expect_refusal([&] { assembler.set_dirichlet(queue, 1, -1.0); }, {"component -1", "all_components, -1"});
  expect_refusal([&] { assembler.set_dirichlet(queue, 1, 0.5); }, {"component 0.5", "all_components, 0.5"});
  expect_refusal([&] { assembler.set_dirichlet(queue, 1, 2.0); }, {"component 2, outside [0, 1)"});
#pragma GCC diagnostic pop
  expect_refusal([&] { assembler.set_dirichlet(queue, 1, 0, nullptr); }, {"empty"});
  expect_refusal([&] { assembler.add_boundary_flux(queue, mesh.group(2, 1), Exchange{}); },
                 {"not of facets"});
  expect_refusal([&] { assembler.add_auxiliary(queue, elsewhere, u); }, {"another Mesh"});
  expect_refusal([&] { assembler.set_auxiliary(0, u); }, {"field 0"});
}

TEST(FemInterface, a_parameter_or_a_field_that_is_missing_reads_as_nan) {
  Queue const queue;
  fem::Space<3> const space(queue, box_mesh(CellType::hex8, {1, 1, 1}), 2);
  fem::Assembler assembler(queue, space, Model{});
  Values const u(space.size(), 1);
  EXPECT_TRUE(std::isnan(residual_of(assembler, u)[0]));
  assembler.set_parameters(queue, {1, 0, 0, 0, 1});
  EXPECT_NEAR(residual_of(assembler, u)[0], 0, 1e-15);
  Span<double> const history = on_device(Values(27));
  assembler.physics() = {true, history, 27};
  EXPECT_TRUE(std::isnan(residual_of(assembler, u)[0]));
}

TEST(FemInterface, warm_calls_only_launch) {
  Queue const queue = Queue::independent();
  for (CellType type : {CellType::hex8, CellType::tet4}) {
    fem::Space<3> space(queue, bent_box(type, 2), 2);
    fem::Assembler assembler(queue, space, Model{});
    assembler.set_parameters(queue, {1, 0.5, 0.3, 2});
    assembler.set_dirichlet(queue, "xmin");
    assembler.add_boundary_flux(queue, "xmax", Exchange{});
    Span<double> const u = on_device(Values(space.size(), 1)), r = on_device(Values(space.size()));
    Span<double> const x = on_device(space.mesh().coordinates());
    Kokkos::View<double**, Kokkos::LayoutRight> const coordinates(x.data(), x.size() / 3, 3);
    fem::CrsMatrix const matrix = fem::make_matrix(queue, space);
    expect_warm_call(queue, -1, [&] {
      space.set_coordinates(queue, coordinates, fem::Check::none);
      assembler.residual(queue, u, r);
      assembler.jacobian(queue, u, matrix);
      assembler.jacobian_product(queue, u, u, r);
      assembler.transposed_product(queue, u, u, r);
    });
  }
}
}  // namespace
}  // namespace trowel::test
