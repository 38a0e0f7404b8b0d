// What the tests of the solver share.
#pragma once
#include <reference/dg_solver.hpp>
#include <support/support.hpp>
#include <trowel/dg.hpp>

namespace trowel::dg::fixtures {
namespace plain = reference::dg;

inline State state_from(Queue const& queue, std::vector<double> const& values, int nodes, int variables) {
  auto const u = allocate_view<State>(queue, "u", values.size() / nodes / variables, nodes, variables);
  detail::copy_bytes_to_device(queue, values.data(), u.data(), values.size() * sizeof(double));
  queue.fence();
  return u;
}

/// Into an array that starts as NaN.
inline std::vector<double> rhs_of(Queue const& queue, DiscretizationBase& method, State const& u,
                                  double time = 0) {
  State const du = state_from(queue, std::vector<double>(u.size(), NAN), u.extent_int(1), u.extent_int(2));
  method.rhs(queue, time, u, du);
  return to_host(queue, du);
}

inline plain::Method method_of(Scheme const& scheme) {
  return {scheme.degree,
          static_cast<plain::Flux>(scheme.surface_flux),
          static_cast<plain::Volume>(scheme.volume_integral),
          static_cast<plain::Flux>(scheme.volume_flux),
          static_cast<plain::Flux>(scheme.subcell_flux),
          static_cast<plain::Indicated>(scheme.indicator.variable),
          scheme.indicator.alpha_max,
          scheme.indicator.alpha_min,
          scheme.indicator.smooth};
}

/// An outer state that depends on all that a boundary condition is given.
struct Skewed {
  template <int Count>
  KOKKOS_FUNCTION Values<Count> operator()(Values<Count> inner, Real3 const& x, double time, int face) const {
    inner[0] *= 1 + 0.01 * (x.x + 2 * x.y + 3 * x.z + time + face);
    return inner;
  }
};

/// Random states of a gas. Elements are rough or smooth in turn, so that blending factors and logarithmic
/// means take all their branches.
inline std::vector<double> random_values(int elements, int nodes, int variables) {
  reference::Random random(nodes);
  std::vector<double> u;
  for (int e = 0; e < elements; ++e) {
    double const roughness = e % 5 == 0 ? 0.2 : e % 5 == 1 ? 0.04 : 0.004;
    for (int i = 0; i < nodes * variables; ++i) {
      int const v = i % variables;
      u.push_back((v == 0 ? 1 : v == variables - 1 ? 3 : 0.4 - 0.3 * v) + roughness * random.real());
    }
  }
  return u;
}

/// On a mesh with mortars on both sides along every axis, and boundaries along the last.
template <class Equations, class Plain>
void expect_reference_rhs(Equations const& equations, Plain const& plain_equations, Scheme const& scheme) {
  constexpr int dimension = Equations::dimension, variables = Equations::variables;
  SCOPED_TRACE(testing::Message() << dimension << "D, " << variables << " variables, degree " << scheme.degree
                                  << ", " << volume_integral_names[static_cast<int>(scheme.volume_integral)]
                                  << ", " << flux_names[static_cast<int>(scheme.surface_flux)]);
  Queue const queue;
  int const level = 4 - dimension, nodes = node_count(dimension, scheme.degree);
  Tree const tree = Tree(queue, {dimension, {-1, -1, -1}, 2, {dimension > 1, dimension > 2, false}}, level)
                        .refined(queue, {{-1, -1, -1}, {0, 0, 0}});
  plain::Tree plain_tree(dimension, {-1, -1, -1}, 2, {dimension > 1, dimension > 2, false}, level);
  plain_tree.refine({-1, -1, -1}, {0, 0, 0});
  plain::Solver<Plain> solver(plain_tree.mesh(), plain_equations, method_of(scheme));
  solver.outer_state = [](typename Plain::State inner, plain::Point const& x, int face) {
    inner[0] *= 1 + 0.01 * (x[0] + 2 * x[1] + 3 * x[2] + 0.5 + face);
    return inner;
  };
  auto const values = random_values(tree.element_count(), nodes, variables);
  std::vector<double> expected;
  solver.rhs(values, expected);

  Discretization method(queue, tree, equations, scheme);
  method.set_boundary(Skewed{});
  State const u = state_from(queue, values, nodes, variables);
  // The indicator magnifies a rounding error in the modes' energy about ten thousand times.
  bool const blends = scheme.volume_integral == VolumeIntegral::shock_capturing;
  EXPECT_LE(reference::relative_error(rhs_of(queue, method, u, 0.5), expected), blends ? 2e-11 : 1e-12);
  if (blends) {
    EXPECT_LE(reference::relative_error(to_host(queue, method.blending(queue, u)), solver.blending(values)),
              2e-11);
  }
}

/// Every degree with every volume term. The first `flux_count` fluxes take turns in each role.
template <class Equations, class Plain>
void expect_reference_rhs(Equations const& equations, Plain const& plain_equations, int flux_count) {
  for (int turn = 0; turn < 3 * Scheme::max_degree; ++turn) {
    int const degree = 1 + turn / 3, symmetric = flux_count > 4 && turn % 5 > 0 ? 3 + turn % 5 : 0;
    Scheme const scheme{
        degree,
        static_cast<Flux>(turn % flux_count),
        static_cast<VolumeIntegral>(turn % 3),
        static_cast<Flux>(symmetric),
        static_cast<Flux>(degree % flux_count),
        {static_cast<IndicatorVariable>(degree % 3), degree % 2 == 0 ? 1 : 0.5, 0.001, degree != 4}};
    expect_reference_rhs(equations, plain_equations, scheme);
  }
}
}  // namespace trowel::dg::fixtures
