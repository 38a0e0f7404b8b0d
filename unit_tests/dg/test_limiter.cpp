// Scheme::keep_physical.
#include <dg/fixtures.hpp>

namespace trowel::dg::fixtures {
namespace {
Scheme with_limiter(Scheme scheme) {
  scheme.keep_physical = true;
  return scheme;
}

/// A gas at rest whose pressure falls a thousandfold after the first node along y of each element.
template <int Dimension>
State gas_with_jumps(Queue const& queue, Tree const& tree) {
  int const nodes = node_count(Dimension, 3);
  std::vector<double> values;
  for (int node = 0; node < tree.element_count() * nodes; ++node) {
    auto const gas = Euler<Dimension>{}.conserved(1, {}, node / 4 % 4 == 0 ? 1 : 0.001);
    values.insert(values.end(), gas.data, gas.data + gas.size);
  }
  return state_from(queue, values, nodes, Dimension + 2);
}

TEST(Limiter, draws_an_element_just_far_enough_and_leaves_the_others) {
  Queue const queue;
  Discretization method(queue, Tree(queue, {1}, 1), Euler<1>{}, with_limiter({1, Flux::central}));
  State const u = state_from(queue, {-1, 0, 5, 3, 0, 7, 1e-9, 0, 1, 2, 1, 9}, 2, 3);
  method.step(queue, 0, 0, u);
  // The density is 0 half way to the mean (1, 0, 6), and a hundredth of the rest follows.
  auto const values = to_host(queue, u);
  EXPECT_LE(reference::relative_error({values.begin(), values.begin() + 6}, {0.01, 0, 5.505, 1.99, 0, 6.495}),
            1e-6);
  EXPECT_EQ(std::vector(values.begin() + 6, values.end()), (std::vector<double>{1e-9, 0, 1, 2, 1, 9}));
}

template <int Dimension>
void expect_jumps_to_pass(bool is_limited) {
  SCOPED_TRACE(testing::Message() << Dimension << "D, limited " << is_limited);
  Queue const queue;
  Scheme const scheme{3,  Flux::llf, VolumeIntegral::shock_capturing, Flux::ranocha, Flux::llf,
                      {}, is_limited};
  Tree const tree = Tree(queue, {Dimension}, 1).refined(queue, {{}, {0.5, 0.5, 0.5}});
  Discretization method(queue, tree, Euler<Dimension>{}, scheme);
  State u = gas_with_jumps<Dimension>(queue, tree);
  auto const totals = method.integrals(queue, u).conserved;
  auto const expect_outcome = [&] {
    if (!is_limited)
      return test::expect_refusal<UnphysicalState>([&] { method.check(queue, 0, u); }, {"physical"});
    method.check(queue, 0, u);
    EXPECT_LE(reference::relative_error(method.integrals(queue, u).conserved, totals), 1e-14);
  };
  method.step(queue, 0, method.stable_step(queue, 0, u, 0.2), u);
  expect_outcome();
  u = gas_with_jumps<Dimension>(queue, tree);
  method.adapt(queue, to_device(queue, "marks", std::vector<Mark>(u.extent(0), Mark::refine)), u);
  expect_outcome();
}

TEST(Limiter, lets_a_strong_jump_pass_mortars_and_refinement) {
  for (bool is_limited : {false, true}) {
    expect_jumps_to_pass<2>(is_limited);
    expect_jumps_to_pass<3>(is_limited);
  }
}
}  // namespace
}  // namespace trowel::dg::fixtures
