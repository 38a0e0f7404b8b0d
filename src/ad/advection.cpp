#include <ad/detail/advection_kernel.hpp>
#include <trowel/ad/advection.hpp>
#include <trowel/ad/transfer.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace trowel::ad {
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
  auto const run = [&](auto const& kernel) {
    Range const range{residual.extent(0), detail::ceil_div(residual.extent(1), kernel.functions)};
    if (variant == AdvectionVariant::team) {
      evaluate(queue, advection_label, range, kernel, flux, wgb, src, wbs, output(residual));
    } else {
      evaluate(queue, advection_label, range, kernel, in_scratch(flux), wgb, in_scratch(src), wbs,
               output(residual));
    }
  };
  if (flux.extent(2) != 3 || residual.extent(1) == 1) return run(detail::AdvectionKernel<0>{});

  // The fluxes are most of the loads when the basis is constant. A GPU shares more of them where the
  // derivatives alone keep its threads busy.
  constexpr int functions = !Kokkos::is_view<Wgb>::value ? 1 : trowel::detail::on_gpu ? 2 : 4;
  if constexpr (trowel::detail::on_gpu) {
    bool const rereads_fluxes = variant == AdvectionVariant::team || functions > 1;
    if (rereads_fluxes && residual.derivative_count() >= 32)
      return run(detail::AdvectionKernel<3, 2 * functions>{});
  }
  run(detail::AdvectionKernel<3, functions>{});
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
