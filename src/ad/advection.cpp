#include <trowel/ad/advection.hpp>
#include <trowel/ad/evaluate.hpp>
#include <trowel/ad/transfer.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace trowel::ad {
namespace detail {
/// A fixed `Dimensions` unrolls the inner loop, which keeps a point's loads in flight together; 0 takes any.
template <int Dimensions>
struct AdvectionKernel {
  template <class Flux, class Wgb, class Src, class Wbs, class Residual>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int c, int b, Flux const& flux, Wgb const& wgb, Src const& src,
                                              Wbs const& wbs, Residual const& residual) const {
    int const dimensions = Dimensions > 0 ? Dimensions : flux.extent(2);
    typename Residual::value_type sum = 0;
    for (int q = 0; q < flux.extent(1); ++q) {
      for (int d = 0; d < dimensions; ++d) sum += flux(c, q, d) * wgb(c, b, q, d);
      sum += src(c, q) * wbs(c, b, q);
    }
    residual(c, b) = sum;
  }
};
}  // namespace detail

namespace {
constexpr char const* advection_label = "trowel::ad::advection_residual";

template <int Rank>
void require_shape(char const* name, DualArray<double const, Rank> const& array,
                   std::array<int, Rank> const& extents, DualArray<double, 2> const& residual) {
  detail::Layout needed = array.info().layout;
  bool const matches = std::equal(extents.begin(), extents.end(), needed.extents) &&
                       (needed.derivatives == 0 || needed.derivatives == residual.derivative_count());
  if (matches) return;
  std::copy(extents.begin(), extents.end(), needed.extents);
  needed.derivatives = residual.derivative_count();
  throw InvalidArgument(fmt::format("{}: got {} {}, need {} for residual {}", advection_label, name,
                                    describe(array.info()), describe(detail::ArrayInfo{nullptr, needed}),
                                    describe(residual.info())));
}

template <class Wgb, class Wbs>
void run_advection(Queue const& queue, AdvectionVariant variant, DualArray<double const, 3> const& flux,
                   Wgb const& wgb, DualArray<double const, 2> const& src, Wbs const& wbs,
                   DualArray<double, 2> const& residual) {
  Range const range{residual.extent(0), residual.extent(1)};
  auto const run = [&](auto const& kernel) {
    if (variant == AdvectionVariant::team) {
      evaluate(queue, advection_label, range, kernel, flux, wgb, src, wbs, output(residual));
    } else {
      evaluate(queue, advection_label, range, kernel, in_scratch(flux), wgb, in_scratch(src), wbs,
               output(residual));
    }
  };
  if (flux.extent(2) == 3) {
    run(detail::AdvectionKernel<3>{});
  } else {
    run(detail::AdvectionKernel<0>{});
  }
}
}  // namespace

void advection_residual(Queue const& queue, DualArray<double const, 3> const& flux,
                        DualArray<double const, 4> const& wgb, DualArray<double const, 2> const& src,
                        DualArray<double const, 3> const& wbs, DualArray<double, 2> const& residual,
                        AdvectionVariant variant) {
  int const cells = residual.extent(0), basis = residual.extent(1);
  int const points = flux.extent(1), dimensions = flux.extent(2);
  require_shape<3>("flux", flux, {cells, points, dimensions}, residual);
  require_shape<4>("wgb", wgb, {cells, basis, points, dimensions}, residual);
  require_shape<2>("src", src, {cells, points}, residual);
  require_shape<3>("wbs", wbs, {cells, basis, points}, residual);

  // On a mesh that does not move the basis holds constants, which as plain Views cost no arithmetic.
  if (wgb.derivative_count() == 0 && wbs.derivative_count() == 0) {
    run_advection(queue, variant, flux, values(wgb), src, values(wbs), residual);
  } else {
    run_advection(queue, variant, flux, wgb, src, wbs, residual);
  }
}
}  // namespace trowel::ad
