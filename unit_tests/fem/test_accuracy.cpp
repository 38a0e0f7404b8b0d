#include <fem/problem.hpp>

namespace trowel::test {
namespace {
TEST(FemAccuracy, a_linear_field_passes_the_patch_test_with_its_own_boundary_flux) {
  Queue const queue;
  using C = CellType;
  for_each_space(
      {C::tri3, C::tri6, C::quad4, C::quad8, C::quad9, C::tet4, C::tet10, C::hex8, C::hex20, C::hex27},
      [&](auto dimension, CellType type, int order, bool is_mixed) {
        Mesh const mesh = bent_box(type, dimension == 2 ? 3 : 2, is_mixed);
        if (order < mesh.order()) return;
        fem::Space<dimension> const space(queue, mesh, order);
        Real3 const slope{1, -2, dimension == 3 ? 3.0 : 0};
        Values const u = at_nodes(space, [&](Real3 x) { return 1 + dot(slope, x); });
        fem::Assembler assembler(queue, space, Model{});
        assembler.set_parameters(queue, {2, 0, 0, 0});
        Values const unbalanced = residual_of(assembler, u);
        assembler.add_boundary_flux(queue, fem::Region::whole_boundary(), Exchange{2 * slope});
        Values const balanced = residual_of(assembler, u);
        // The energy is the integral of 2 |slope|^2.
        EXPECT_NEAR(inner(u, unbalanced), 2 * dot(slope, slope) * measure(mesh), 1e-11);
        EXPECT_LT(inner(balanced, balanced), 1e-24);
      });
}

TEST(FemAccuracy, the_error_falls_at_order_p_plus_1) {
  Queue const queue;
  using C = CellType;
  for_each_space(
      {C::tri3, C::tri6, C::quad4, C::quad8, C::quad9, C::tet4, C::tet10, C::hex8, C::hex20, C::hex27},
      [&](auto dimension, CellType type, int order, bool is_mixed) {
        double errors[2];
        for (int level = 0; level < 2; ++level) {
          int const divisions = dimension == 2 ? 4 : order == 1 ? 4 : order == 2 ? 2 : 1;
          fem::Space<dimension> const space(queue, bent_box(type, divisions << level, is_mixed), order);
          fem::Assembler assembler(queue, space, Model{});
          assembler.set_parameters(queue, {1, 0, 0, -1.25});
          assembler.set_dirichlet(queue, fem::Region::whole_boundary(), 0,
                                  [](Real3 x, int) { return std::exp(x.x + x.y / 2); });
          Span<double> const u = on_device(newton_step(assembler, Values(space.size())));
          errors[level] =
              fem::Assembler(queue, space, Model{}, {order + 3, 8}).integral(queue, u, SquaredError{});
        }
        EXPECT_NEAR(std::log2(errors[0] / errors[1]) / 2, order + 1, 0.25);
      });
}

TEST(FemAccuracy, backward_euler_with_a_history_follows_its_recurrence) {
  // (u - previous) / dt = history / dt in an insulated body, where the history gains u / 2 with each step. A
  // uniform u stays uniform. The flux of the second field, t = x, is balanced on the boundary.
  Queue const queue;
  for (auto const& [type, order] : {std::pair(CellType::hex8, 2), std::pair(CellType::tet4, 1)}) {
    Mesh const mesh = bent_box(type, 3);
    fem::Space<3> const space(queue, mesh, order), other(queue, mesh, 3 - order);
    fem::Assembler assembler(queue, space, Model{true});
    assembler.set_parameters(queue, {1, 0, 0, 0, 10});
    Values u(space.size(), 1);
    int const previous = assembler.add_auxiliary(queue, space, on_device(u));
    Exchange& flux = assembler.add_boundary_flux(queue, fem::Region::whole_boundary(), Exchange{});
    assembler.add_auxiliary(queue, other, on_device(at_nodes(other, [](Real3 x) { return x.x; })));
    flux.given = {10, 0, 0};
    int const points = assembler.physics().points = assembler.points_per_cell();
    Span<double> history = on_device(Values(std::size_t{1} * mesh.cell_count() * points));
    double exact = 1, exact_history = 0;
    for (int step = 0; step < 3; ++step) {
      history = on_device(to_host(queue, history));
      assembler.physics().history = history;
      u = newton_step(assembler, u);
      Span<double> const now = on_device(u);
      assembler.for_each_point(queue, now, Remember{history, points});
      queue.fence();
      assembler.set_auxiliary(previous, now);
      exact += exact_history;
      exact_history += exact / 2;
    }
    EXPECT_LT(reference::relative_error(u, Values(u.size(), exact)), 1e-11);
    EXPECT_LT(reference::relative_error(to_host(queue, history), Values(history.size(), exact_history)),
              1e-11);
  }
}

TEST(FemAccuracy, an_element_matrix_is_the_textbook_one) {
  Queue const queue;
  fem::Space<2> const space(queue, box_mesh(CellType::quad4, {1, 1}), 1);
  Span<double> const u = on_device(Values(4));
  auto const stiffness = [&](fem::Quadrature quadrature) {
    fem::Assembler assembler(queue, space, Model{}, quadrature);
    assembler.set_parameters(queue, {6, 0, 0, 0});
    assembler.set_dirichlet(queue, "xmin");
    return result_of(assembler.element_matrix_entries(),
                     [&](auto const& k) { assembler.element_matrices(queue, u, k); });
  };
  Values const exact = {4, -1, -1, -2, -1, 4, -2, -1, -1, -2, 4, -1, -2, -1, -1, 4};
  EXPECT_LT(reference::relative_error(stiffness({}), exact), 1e-14);
  EXPECT_LT(reference::relative_error(stiffness({9}), exact), 1e-14);
  EXPECT_LT(reference::relative_error(stiffness({1}), {3, 0, 0, -3, 0, 3, -3, 0, 0, -3, 3, 0, -3, 0, 0, 3}),
            1e-14);
}
}  // namespace
}  // namespace trowel::test
