#pragma once
#include <trowel/ad/evaluate.hpp>

namespace trowel::ad::detail {
/// A fixed `Dimensions` unrolls the inner loop, which keeps a point's loads in flight together; 0 takes any.
/// A row of the range has `Functions` basis functions, which share the loads of `flux` and `src`.
template <int Dimensions, int Functions = 1>
struct AdvectionKernel {
  static constexpr int functions = Functions;

  template <class Flux, class Wgb, class Src, class Wbs, class Residual>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int c, int row, Flux const& flux, Wgb const& wgb,
                                              Src const& src, Wbs const& wbs,
                                              Residual const& residual) const {
    int const dimensions = Dimensions > 0 ? Dimensions : flux.extent(2);
    int const first = row * Functions, last = residual.extent(1) - 1;
    auto const function = [&](int k) { return k == 0 ? first : math::min(first + k, last); };
    typename Residual::value_type sums[Functions] = {};
    for (int q = 0; q < flux.extent(1); ++q) {
      for (int d = 0; d < dimensions; ++d) {
        auto const component = flux(c, q, d);
        TROWEL_UNROLL
        for (int k = 0; k < Functions; ++k) sums[k] += component * wgb(c, function(k), q, d);
      }
      auto const source = src(c, q);
      TROWEL_UNROLL
      for (int k = 0; k < Functions; ++k) sums[k] += source * wbs(c, function(k), q);
    }
    TROWEL_UNROLL
    for (int k = 0; k < Functions; ++k) {
      if (k == 0 || first + k <= last) residual(c, first + k) = sums[k];
    }
  }
};
}  // namespace trowel::ad::detail
