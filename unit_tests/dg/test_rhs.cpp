// The right-hand side and its parts, for the equations that are compiled in.
#include <dg/fixtures.hpp>

namespace trowel::dg::fixtures {
/// Of degree 3 in each variable and without symmetry; at rest, or carried along by (0.2, -0.7, 0.5).
struct Cubic {
  bool is_time_derivative = false;

  KOKKOS_FUNCTION Values<1> operator()(Real3 const& place, double /*time*/) const {
    double const x = place.x, y = place.y, z = place.z;
    if (!is_time_derivative) return {{x * x * x * y + y * y * z + x * z * z * z}};
    return {
        {-0.2 * (3 * x * x * y + z * z * z) + 0.7 * (x * x * x + 2 * y * z) - 0.5 * (y * y + 3 * x * z * z)}};
  }
};

struct Forcing {
  KOKKOS_FUNCTION Values<5> operator()(Values<5> const& u, Real3 const& x, double time) const {
    return {{0, x.x, x.z * time, u[0], 1}};
  }
};

namespace {
constexpr Scheme shock_capturing{3, Flux::llf_naive, VolumeIntegral::shock_capturing, Flux::ranocha,
                                 Flux::llf_naive};

Tree with_patch(Queue const& queue, bool periodic) {
  return Tree(queue, {3, {-2, -2, -2}, 4, {periodic, periodic, periodic}}, 2).refined(queue, {{}, {1, 1, 1}});
}

TEST(Rhs, advection_agrees_with_the_reference) {
  expect_reference_rhs(Advection<1>{{0.2, -0.7, 0.5}}, plain::Chain<1, 1>{}, 4);
  expect_reference_rhs(Advection<2>{{0.2, -0.7, 0.5}}, plain::Chain<2, 1>{}, 4);
  expect_reference_rhs(Advection<3>{{0.2, -0.7, 0.5}}, plain::Chain<3, 1>{}, 4);
}

TEST(Rhs, euler_agrees_with_the_reference) {
  expect_reference_rhs(Euler<1>{1.4}, plain::Euler<1>{1.4}, 8);
  expect_reference_rhs(Euler<2>{5.0 / 3}, plain::Euler<2>{5.0 / 3}, 8);
  expect_reference_rhs(Euler<3>{1.4}, plain::Euler<3>{1.4}, 8);
}

TEST(Rhs, is_exact_for_polynomials_beside_mortars) {
  Queue const queue;
  Discretization method(queue, with_patch(queue, false), Advection<3>{{0.2, -0.7, 0.5}}, {});
  method.set_boundary(Dirichlet{Cubic{}});
  EXPECT_LE(reference::relative_error(rhs_of(queue, method, method.sample(queue, 0, Cubic{})),
                                      to_host(queue, method.sample(queue, 0, Cubic{true}))),
            1e-13);
}

TEST(Rhs, a_free_stream_feels_only_the_source) {
  Queue const queue;
  Scheme scheme = shock_capturing;
  scheme.indicator.alpha_min = 0;
  Discretization method(queue, with_patch(queue, true), Euler<3>{}, scheme);
  method.set_source(Forcing{});
  std::vector<double> values, expected;
  for (Real3 const& x : to_host(queue, method.node_positions(queue))) {
    values.insert(values.end(), {1.1, 0.1, -0.2, 0.7, 10});
    expected.insert(expected.end(), {0, x.x, x.z * 3, 1.1, 1});
  }
  State const u = state_from(queue, values, 64, 5);
  EXPECT_LE(reference::relative_error(rhs_of(queue, method, u, 3), expected), 2e-13);
  EXPECT_NEAR(to_host(queue, method.blending(queue, u)).front(), 1e-4, 1e-15);
}

TEST(Rhs, conserves_across_mortars_and_walls) {
  Queue const queue;
  for (bool periodic : {true, false}) {
    Discretization method(queue, with_patch(queue, periodic), Euler<3>{}, shock_capturing);
    method.set_boundary(Skewed{});
    for (int side = 0; side < 6 && !periodic; ++side) method.set_boundary(side, Wall{});
    State const u = state_from(queue, random_values(71, 64, 5), 64, 5);
    auto const rates = method.integrals(queue, state_from(queue, rhs_of(queue, method, u), 64, 5)).conserved;
    for (int v = 0; v < 5; ++v) {
      // A wall pushes back.
      EXPECT_EQ(std::abs(rates[v]) < 1e-12, periodic || v == 0 || v == 4) << v << ": " << rates[v];
    }
  }
}

TEST(Rhs, conserves_entropy_on_a_conforming_mesh) {
  Queue const queue;
  auto const values = random_values(8, 64, 5);
  auto const weights = plain::Operators(3).weights;
  for (Flux flux : {Flux::ranocha, Flux::chandrashekar, Flux::shima}) {
    Discretization method(queue, Tree(queue, {3}, 1), Euler<3>{},
                          {3, flux, VolumeIntegral::flux_differencing, flux});
    auto const du = rhs_of(queue, method, state_from(queue, values, 64, 5));
    double rate = 0;
    for (std::size_t node = 0; node < du.size() / 5; ++node) {
      double const *u = &values[5 * node], *d = &du[5 * node];
      auto const [rho, v, p] = plain::Euler<3>{}.primitive({u[0], u[1], u[2], u[3], u[4]});
      double change = (1.4 - std::log(p / std::pow(rho, 1.4))) / 0.4 * d[0] - rho / p * d[4];
      for (int k = 0; k < 3; ++k) change += rho / p * v[k] * (d[1 + k] - v[k] / 2 * d[0]);
      rate += weights[node % 4] * weights[node / 4 % 4] * weights[node / 16 % 4] / 64 * change;
    }
    EXPECT_EQ(std::abs(rate) < 1e-13, flux != Flux::shima) << rate;
  }
}

TEST(Rhs, warm_calls_only_launch) {
  Queue const queue = Queue::independent();
  for (int degree : {3, 7}) {
    Scheme scheme = shock_capturing;
    scheme.degree = degree;
    Discretization method(queue, Tree(queue, {3, {}, 1, {}}, 1).refined(queue, {{}, {0.5, 0.5, 0.5}}),
                          Euler<3>{}, scheme);
    method.set_boundary(Wall{});
    method.set_source(Forcing{});
    int const nodes = node_count(3, degree);
    State const u = state_from(queue, random_values(15, nodes, 5), nodes, 5),
                du = method.make_state(queue, "du");
    test::expect_warm_call(queue, 8, [&] { method.rhs(queue, 0, u, du); });
    test::expect_warm_call(queue, 45, [&] { method.step(queue, 0, 1e-6, u); });
  }
}

TEST(Rhs, the_first_unphysical_state_is_reported) {
  Queue const queue;
  Discretization method(queue, Tree(queue, {2}, 3), Euler<2>{}, {});
  auto const good = random_values(64, 16, 4);
  auto const with = [&](std::initializer_list<int> elements, int variable, double value) {
    auto values = good;
    for (int element : elements) values[(element * 16 + 5) * 4 + variable] = value;
    return state_from(queue, values, 16, 4);
  };
  State const healthy = with({}, 0, 0);
  for (auto const& [variable, value] : {std::pair<int, double>{0, -1}, {3, 1e-9}, {1, NAN}, {3, INFINITY}}) {
    rhs_of(queue, method, healthy, 0.125);
    rhs_of(queue, method, with({61, 37}, variable, value), 0.25);
    rhs_of(queue, method, with({2}, variable, value), 0.5);
    test::expect_refusal<UnphysicalState>([&] { method.stable_step(queue, 1, healthy, 1); },
                                          {"time 0.25", "element 37"});
    EXPECT_GT(method.stable_step(queue, 1, healthy, 1), 0);
    State const sick = with({9}, variable, value);
    test::expect_refusal<UnphysicalState>([&] { method.check(queue, 2, sick); }, {"time 2", "element 9"});
  }
}

TEST(Rhs, bad_input_is_refused) {
  Queue const queue;
  Tree const tree(queue, {2, {}, 1, {true, false}}, 1);
  test::expect_refusal([&] { Discretization(queue, tree, Euler<3>{}, {}); }, {"3D", "2D"});
  test::expect_refusal([&] { Discretization(queue, tree, Euler<2>{1}, {}); }, {"gamma 1"});
  test::expect_refusal(
      [&] {
        Discretization(queue, tree, Advection<2>{{1, NAN, 0}}, {});
      },
      {"nan along axis 1"});
  test::expect_refusal([&] { Discretization(queue, tree, Euler<2>{}, {8}); }, {"degree 8", "1 to 7"});
  test::expect_refusal(
      [&] {
        Discretization(queue, tree, Advection<2>{}, {3, Flux::shima});
      },
      {"shima", "surface flux", "central, llf, llf_naive, hll"});
  Scheme scheme = shock_capturing;
  scheme.indicator.alpha_max = 2;
  test::expect_refusal([&] { Discretization(queue, tree, Euler<2>{}, scheme); }, {"alpha_max 2"});

  Discretization method(queue, tree, Advection<2>{}, {3, Flux::hll});
  State const u = state_from(queue, random_values(4, 16, 1), 16, 1);
  method.set_boundary(2, Skewed{});
  test::expect_refusal([&] { method.step(queue, 0, 1, u); }, {"side 3"});
  test::expect_refusal([&] { method.set_boundary(0, Skewed{}); }, {"side 0", "periodic"});
  method.set_boundary(3, Skewed{});
  test::expect_refusal([&] { method.rhs(queue, 0, u, u); }, {"overlap"});
  test::expect_refusal([&] { method.rhs(queue, 0, u, allocate_view<State>(queue, "du", 4, 16, 2)); },
                       {"'du' is 4 x 16 x 2", "need 4 x 16 x 1"});
  test::expect_refusal([&] { method.stable_step(queue, 0, u, 0); }, {"cfl 0"});
  // Nothing moves, which is no fault.
  test::expect_refusal([&] { method.step(queue, 0, method.stable_step(queue, 0, u, 1), u); }, {"dt inf"});
  EXPECT_EQ(rhs_of(queue, method, u), std::vector<double>(64));
}

TEST(Rhs, padded_arrays_are_refused) {
  Queue const queue;
  Tree const tree = Tree(queue, {3}, 1).refined(queue, {{}, {0.5, 0.5, 0.5}});
  Discretization method(queue, tree, Euler<3>{}, {6});
  MortarPlan const plan(queue, tree, 6);
  auto const padded = Kokkos::view_alloc("padded", Kokkos::AllowPadding);
  // Kokkos 5 pads only the last extent, and only beyond eight doubles.
  State const u(padded, 15, 343, 9), dense("dense", 15, 343, 9), gas(padded, 15, 343, 5);
  MortarValues const traces(padded, 6, 4, 49, 9), dense_traces = plan.make_values(queue, "dense", 9);
  auto const expect_refused = [](std::function<void()> const& call) {
    test::expect_refusal(call, {"'padded'", "no padding"});
  };
  if (!gas.span_is_contiguous())
    expect_refused([&] { method.rhs(queue, 0, method.make_state(queue, "dense"), gas); });
  expect_refused([&] { plan.prolong(queue, u, dense_traces); });
  expect_refused([&] { plan.prolong(queue, dense, traces); });
  expect_refused([&] { plan.project(queue, dense_traces, FaceValues(padded, 6, 49, 9)); });
  expect_refused([&] { transfer(queue, tree, tree, 6, dense, u); });
  expect_refused([&] { write_checkpoint(queue, testing::TempDir() + "trowel_dg_padded", {tree, u}); });
}

TEST(Rhs, teams_that_help_each_other_take_each_element_once) {
  Queue const queue;
  // The first elements alone are rough, so the first team has the most to do.
  auto values = random_values(1 << 13, 4, 3);
  for (std::size_t i = values.size() / 3; i < values.size(); ++i) values[i] = i % 3 + 1 + 1e-5 * i;
  plain::Solver const solver(plain::Tree(1, {}, 1, {true}, 13).mesh(), plain::Euler<1>{},
                             method_of(shock_capturing));
  auto const alpha = solver.blending(values);
  std::vector<double> expected;
  solver.volume_integral(values, alpha, expected);
  VolumePlan plan(queue, Euler<1>{}, shock_capturing, 1 << 13);
  for (int repeat = 0; repeat < 10; ++repeat) {
    // In place, so a second visit shows as well as none.
    State const u = state_from(queue, values, 4, 3);
    plan.integrate(queue, u, to_device(queue, "alpha", alpha), u);
    ASSERT_LE(reference::relative_error(to_host(queue, u), expected), 1e-13);
  }
}

TEST(VolumePlan, integrates_with_the_callers_blending_factors) {
  Queue const queue;
  plain::Solver const solver(plain::Tree(3, {}, 1, {}, 1).mesh(), plain::Euler<3>{},
                             method_of(shock_capturing));
  auto const values = random_values(8, 64, 5), alpha = reference::Random(1).reals(8, 0, 1);
  std::vector<double> expected;
  solver.volume_integral(values, alpha, expected);
  VolumePlan plan(queue, Euler<3>{}, shock_capturing, 8);
  State const u = state_from(queue, values, 64, 5);
  plan.integrate(queue, u, to_device(queue, "alpha", alpha), u);
  EXPECT_LE(reference::relative_error(to_host(queue, u), expected), 1e-13);
  test::expect_refusal([&] { plan.integrate(queue, u, {}, u); }, {"0 blending factors for 8"});
  VolumePlan(queue, Euler<3>{}, shock_capturing, 0)
      .integrate(queue, State(u.data(), 0, 64, 5), {}, State(u.data(), 0, 64, 5));
}

TEST(VolumePlan, blending_factors_have_known_values) {
  Queue const queue;
  auto const alpha = allocate<double>(queue, "alpha", 3);
  VolumePlan(queue, Advection<1>{}, {}, 3)
      .blending(queue, state_from(queue, {1, 1, 1, 1.2, 0, 0, 0, 0, 0, 0, 1, 1}, 4, 1), alpha);
  EXPECT_LE(reference::relative_error(to_host(queue, alpha), {0.3692652929, 0, 0.5}), 1e-9);
  EXPECT_EQ(to_host(queue, alpha)[1], 0);

  auto const raw = to_device(queue, "raw", std::vector{0.5, 0.0, 0.0, 0.0}),
             smoothed = allocate<double>(queue, "smoothed", 4);
  for (bool periodic : {false, true}) {
    smooth_blending(queue, Tree(queue, {1, {}, 1, {periodic}}, 2), raw, smoothed);
    EXPECT_EQ(to_host(queue, smoothed), (std::vector<double>{0.5, 0.25, 0, periodic ? 0.25 : 0}));
  }
  test::expect_refusal([&] { smooth_blending(queue, Tree(queue, {1}, 2), raw, raw); }, {"distinct"});
}

TEST(MortarPlan, the_flux_of_a_uniform_gas_is_its_physical_flux) {
  Queue const queue;
  MortarPlan const plan(queue, 2, 9, 3, to_device(queue, "mortars", std::vector<Mortar>{{1, 2, {0, 2}}}));
  std::vector<double> values, expected;
  for (int node = 0; node < 300; ++node) values.insert(values.end(), {2, 2, 4, 10});
  for (int node = 0; node < 20; ++node) expected.insert(expected.end(), {4, 4, 10, 24});
  State const u = state_from(queue, values, 100, 4);
  auto const traces = plan.make_values(queue, "traces", 4), fluxes = plan.make_values(queue, "fluxes", 4);
  plan.prolong(queue, u, traces);
  test::expect_warm_call(queue, 1, [&] { plan.flux(queue, Euler<2>{}, Flux::ranocha, u, traces, fluxes); });
  EXPECT_LE(reference::relative_error(to_host(queue, fluxes), expected), 1e-14);
  test::expect_refusal([&] { plan.flux(queue, Euler<3>{}, Flux::llf, u, traces, fluxes); },
                       {"5 variables in 3D"});
}

TEST(MortarPlan, a_trace_without_a_logarithm_gives_no_flux) {
  Queue const queue;
  MortarPlan const plan(queue, 2, 1, 3, to_device(queue, "mortars", std::vector<Mortar>{{0, 1, {1, 2}}}));
  std::vector<double> values;
  for (int node = 0; node < 12; ++node) values.insert(values.end(), {1, 1, 0, node < 4 ? -1.0 : 3.0});
  State const u = state_from(queue, values, 4, 4);
  auto const traces = plan.make_values(queue, "traces", 4);
  plan.prolong(queue, u, traces);
  plan.flux(queue, Euler<2>{}, Flux::ranocha, u, traces, traces);
  EXPECT_TRUE(std::isnan(to_host(queue, traces).back()));
}

TEST(MortarPlan, projection_undoes_prolongation) {
  Queue const queue;
  for (auto const& [dimension, degree, variables, count] : {std::array{2, 12, 3, 200},
                                                            {2, 7, 120, 5},
                                                            {2, 3, 700, 3},
                                                            {3, 9, 2, 30},
                                                            {3, 2, 301, 3},
                                                            {3, 20, 7, 3}}) {
    int const nodes = node_count(dimension, degree), face_nodes = nodes / (degree + 1);
    auto const values = reference::Random(1).reals(static_cast<std::size_t>(count + 4) * nodes * variables);
    std::vector<Mortar> mortars;
    std::vector<double> expected;
    for (int m = 0; m < count; ++m) {
      mortars.push_back({m, 2 * dimension - 2, {count, count + 1, count + 2, count + 3}});
      auto const face = values.begin() + std::ptrdiff_t{m} * nodes * variables;
      expected.insert(expected.end(), face, face + std::ptrdiff_t{face_nodes} * variables);
    }
    MortarPlan const plan(queue, dimension, degree, count + 4, to_device(queue, "mortars", mortars));
    auto const traces = plan.make_values(queue, "traces", variables);
    auto const large = allocate_view<FaceValues>(queue, "large", count, face_nodes, variables);
    plan.prolong(queue, state_from(queue, values, nodes, variables), traces);
    test::expect_warm_call(queue, 1, [&] { plan.project(queue, traces, large); });
    EXPECT_LE(reference::relative_error(to_host(queue, large), expected), 1e-13);
    test::expect_refusal([&] { plan.project(queue, traces, {}); }, {"need " + std::to_string(count) + " x"});
  }
}
}  // namespace
}  // namespace trowel::dg::fixtures
