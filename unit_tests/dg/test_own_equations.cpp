// Equations and fluxes that the library does not know.
#include <dg/rank_fixtures.hpp>

namespace trowel::dg::fixtures {
template <int Dimension>
struct NineVariables {
  static constexpr int dimension = Dimension, variables = 9;
  Real3 velocity = {0.2, -0.7, 0.5};

  KOKKOS_FUNCTION Values<9> flux(Values<9> const& u, int axis) const {
    Values<9> f{};
    for (int v = 0; v < 9; ++v) f[v] = velocity[axis] * u[v] * (v < 8 ? u[v + 1] : 1);
    return f;
  }
  KOKKOS_FUNCTION WaveSpeeds wave_speeds(Values<9> const& u, int axis) const {
    return {velocity[axis], math::abs(u[8])};
  }
};

/// Its own fluxes restate `central` and `llf`, and its indicator `pressure`.
struct OwnGas : Euler<1> {
  KOKKOS_FUNCTION Gas own_symmetric_flux(Gas const& left, Gas const& right, int axis) const {
    Gas f = flux(left, axis);
    for (int v = 0; v < variables; ++v) f[v] = (f[v] + flux(right, axis)[v]) / 2;
    return f;
  }
  KOKKOS_FUNCTION Gas own_flux(Gas const& left, Gas const& right, int axis) const {
    WaveSpeeds const l = wave_speeds(left, axis), r = wave_speeds(right, axis);
    double const fastest = math::max(math::abs(l.velocity) + l.sound, math::abs(r.velocity) + r.sound);
    Gas f = own_symmetric_flux(left, right, axis);
    for (int v = 0; v < variables; ++v) f[v] -= fastest / 2 * (right[v] - left[v]);
    return f;
  }
  KOKKOS_FUNCTION double indicator(Gas const& u) const { return pressure(u); }
};

namespace {
TEST(OwnEquations, nine_variables_agree_with_the_reference) {
  expect_reference_rhs(NineVariables<1>{}, plain::Chain<1, 9>{}, 4);
  expect_reference_rhs(NineVariables<2>{}, plain::Chain<2, 9>{}, 4);
  expect_reference_rhs(NineVariables<3>{}, plain::Chain<3, 9>{}, 4);
}

TEST(OnRanks, own_equations_have_the_bits_of_one_rank) {
  Scheme const scheme{2, Flux::hll, VolumeIntegral::shock_capturing};
  expect_bits_of_one_rank(NineVariables<2>{}, scheme, 3);
  expect_bits_of_one_rank(NineVariables<3>{}, scheme, 2);
  expect_bits_of_one_rank(OwnGas{}, {3, Flux::own, VolumeIntegral::shock_capturing, Flux::own_symmetric}, 5);
}

TEST(OwnEquations, a_gas_gains_fluxes_and_keeps_the_compiled_ones) {
  Queue const queue;
  Tree const tree(queue, {1}, 4);
  State const u = state_from(queue, random_values(16, 4, 3), 4, 3);
  Discretization own(queue, tree, OwnGas{},
                     {3, Flux::own, VolumeIntegral::shock_capturing, Flux::own_symmetric, Flux::ranocha});
  Discretization compiled(queue, tree, Euler<1>{},
                          {3,
                           Flux::llf,
                           VolumeIntegral::shock_capturing,
                           Flux::central,
                           Flux::ranocha,
                           {IndicatorVariable::pressure}});
  EXPECT_LE(reference::relative_error(rhs_of(queue, own, u), rhs_of(queue, compiled, u)), 1e-12);
  test::expect_refusal(
      [&] {
        Discretization(queue, tree, OwnGas{}, {3, Flux::llf, VolumeIntegral::flux_differencing, Flux::own});
      },
      {"own cannot be the volume flux", "chandrashekar, own_symmetric"});
}
}  // namespace
}  // namespace trowel::dg::fixtures
