#pragma once
#include <trowel/dg.hpp>

namespace trowel::bench {
/// Sound waves on a stream, with a front every `1 / fronts` along x.
struct WavyGas {
  double fronts;

  KOKKOS_FUNCTION dg::Values<5> operator()(Real3 const& x, double /*time*/) const {
    double const turn = 6.283185307179586, wave = math::sin(turn * (x.x + x.y)) * math::cos(turn * x.z);
    double const saw = fronts * x.x + 0.37 - math::floor(fronts * x.x + 0.37);
    return dg::Euler<3>{}.conserved(1 + 0.3 * wave + 0.8 * saw, {0.4 + 0.2 * wave, -0.3, 0.1 * wave},
                                    1 + 0.4 * wave + saw);
  }
};

inline dg::Scheme ranocha_scheme(bool shocks) {
  return {3, dg::Flux::ranocha,
          shocks ? dg::VolumeIntegral::shock_capturing : dg::VolumeIntegral::flux_differencing,
          dg::Flux::ranocha, dg::Flux::ranocha};
}
}  // namespace trowel::bench
