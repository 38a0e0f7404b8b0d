#include <fem/problem.hpp>

namespace trowel::test {
namespace {
/// Every form of the Jacobian against central differences of the residual, with both kinds of condition.
template <int Dim, int N>
void expect_derivatives(fem::Space<Dim, N> const& space, fem::Quadrature quadrature = {}) {
  using reference::relative_error;
  Queue const queue;
  Values const parameters = {1, 0.5, 0.3, 2};
  fem::Assembler assembler(queue, space, Model{}, quadrature);
  assembler.set_parameters(queue, parameters);
  assembler.set_dirichlet(queue, "xmin", N - 1, 0.5);
  assembler.add_boundary_flux(queue, "ymax", Exchange{{1, 2, 3}, 0.7});
  reference::Random random(5);
  std::size_t const size = space.size();
  Values const u = random.reals(size), v = random.reals(size);
  Span<double> const at = on_device(u), along = on_device(v);

  double const h = 1e-5;
  auto const difference = [&](Values const& ahead, Values const& behind) {
    return plus(Values(size), 0.5 / h, plus(ahead, -1, behind));
  };
  Values const slope =
      difference(residual_of(assembler, plus(u, h, v)), residual_of(assembler, plus(u, -h, v)));
  fem::CrsMatrix const matrix = fem::make_matrix(queue, space);
  assembler.jacobian(queue, along, matrix);
  assembler.jacobian(queue, at, matrix);
  Triplets const entries(matrix);
  Values const product = entries.times(v);
  EXPECT_LT(relative_error(product, slope), 1e-8);
  EXPECT_LT(
      relative_error(result_of(size, [&](auto const& y) { assembler.jacobian_product(queue, at, along, y); }),
                     product),
      1e-13);
  EXPECT_LT(relative_error(
                result_of(size, [&](auto const& y) { assembler.transposed_product(queue, at, along, y); }),
                Triplets(entries.columns, entries.rows, entries.values).times(v)),
            1e-13);

  EXPECT_TRUE(entries.is_sorted());
  Values diagonal(size);
  for (std::size_t k = 0; k < entries.values.size(); ++k) {
    if (entries.rows[k] == entries.columns[k]) diagonal[entries.rows[k]] = entries.values[k];
  }
  EXPECT_LT(relative_error(result_of(size, [&](auto const& d) { assembler.jacobian_diagonal(queue, at, d); }),
                           diagonal),
            1e-13);

  std::size_t const count = assembler.triplet_count();
  auto const rows = allocate<int>(queue, "test::rows", count),
             columns = allocate<int>(queue, "test::columns", count);
  assembler.triplet_indices(queue, rows, columns);
  Triplets const triplets(to_host(queue, rows), to_host(queue, columns), result_of(count, [&](auto const& a) {
                            assembler.jacobian_triplets(queue, at, a);
                          }));
  EXPECT_LT(relative_error(triplets.times(v), product), 1e-13);

  for (int k : {0, 3}) {
    auto const residual_at = [&](double step) {
      Values changed = parameters;
      changed[k] += step;
      assembler.set_parameters(queue, changed);
      return residual_of(assembler, u);
    };
    Values const expected = difference(residual_at(h), residual_at(-h));
    EXPECT_LT(relative_error(
                  result_of(size, [&](auto const& d) { assembler.parameter_derivative(queue, at, k, d); }),
                  expected),
              1e-6);
  }
}

TEST(FemDerivatives, match_differences_on_every_scalar_space) {
  using C = CellType;
  for_each_space(
      {C::tri6, C::quad4, C::tet10, C::hex8}, [](auto dimension, CellType type, int order, bool is_mixed) {
        int const divisions = dimension == 2 || order < 3 ? 3 : order == 3 ? 2 : 1;
        expect_derivatives(fem::Space<dimension>(Queue(), bent_box(type, divisions, is_mixed), order));
      });
}

TEST(FemDerivatives, match_differences_with_coupled_components_and_other_rules) {
  Queue const queue;
  for (auto ordering : {fem::Ordering::by_node, fem::Ordering::by_component}) {
    expect_derivatives(fem::Space<3, 3>(queue, bent_box(CellType::hex20, 2), 2, ordering));
    expect_derivatives(fem::Space<3, 3>(queue, bent_box(CellType::hex8, 3), 1, ordering));
    expect_derivatives(fem::Space<3, 3>(queue, bent_box(CellType::tet4, 2), 1, ordering));
    expect_derivatives(fem::Space<3, 3>(queue, bent_box(CellType::tet10, 1), 2, ordering));
  }
  expect_derivatives(fem::Space<3>(queue, bent_box(CellType::hex8, 1), 1), {9});
  expect_derivatives(fem::Space<3>(queue, bent_box(CellType::hex8, 1), 3), {2});
  expect_derivatives(fem::Space<3>(queue, bent_box(CellType::tet4, 1), 2), {0, 16});
}

TEST(FemDerivatives, match_differences_with_more_components_than_the_fused_kernel_takes) {
  constexpr int components = fem::detail::max_dense_components + 1;
  for (int order : {1, 2})
    expect_derivatives(fem::Space<2, components>(Queue(), bent_box(CellType::quad4, 3, true), order));
}

TEST(FemDerivatives, match_differences_where_many_hexahedra_meet) {
  // Layers of a fan of rhombi round the z axis, enough for the assembler to store its entries' places. The
  // first has the two marked sides.
  int const layers = 80;
  for (int spokes : {5, 13, 19, 27}) {
    int const layer = 1 + 2 * spokes;
    Values x;
    for (int node = 0; node < (layers + 1) * layer; ++node) {
      int const k = node % layer, level = node / layer;
      double const radius = k == 0       ? 0
                            : k % 2 == 1 ? 1
                                         : 2 * std::cos(M_PI / spokes),
                   angle = (k - 1) * M_PI / spokes;
      x.insert(x.end(), {radius * std::cos(angle), radius * std::sin(angle), 2.0 * level / layers});
    }
    ElementBlock cells{CellType::hex8};
    for (int cell = 0; cell < layers * spokes; ++cell) {
      int const k = 1 + 2 * (cell % spokes);
      for (int level : {cell / spokes, cell / spokes + 1}) {
        for (int node : {0, k, k + 1, (k + 2) % (2 * spokes)}) cells.nodes.push_back(level * layer + node);
      }
    }
    ElementBlock const sides{CellType::quad4, {0, 1, 2, 3, 1, 2, layer + 2, layer + 1}, {1, 2}};
    expect_derivatives(
        fem::Space<3>(Queue(), Mesh(3, x, {cells, sides}, {{2, 1, "xmin"}, {2, 2, "ymax"}}), 1));
  }
}

TEST(FemDerivatives, match_differences_across_batches_and_with_unused_nodes) {
  Queue const queue;
  for (CellType type : {CellType::hex8, CellType::tet4}) {
    expect_derivatives(fem::Space<3>(queue, bent_box(type, 10), 1));
    expect_derivatives(fem::Space<3>(queue, bent_box(type, 5), 2));
  }
  Mesh const box = bent_box(CellType::quad4, 2);
  Values x = box.coordinates();
  x.insert(x.end(), {5, 5});
  expect_derivatives(fem::Space<2>(queue, Mesh(2, x, {box.cells()[0], box.markers()[0]}, box.groups()), 1));
}
}  // namespace
}  // namespace trowel::test
