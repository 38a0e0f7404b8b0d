// Sacado's Views for the advection benchmark. Trowel wraps them, to fill and check them.
#pragma once
#include "../advection_problem.hpp"

#include <Sacado.hpp>

namespace trowel::bench::sacado {
/// Sacado keeps an element's value after its derivatives. `contiguous` says whether it keeps them together,
/// or, as in a plain LayoutLeft, in planes.
template <int Rank, class View, std::size_t... Axis>
DualArray<double, Rank> wrap(View const& view, bool contiguous, std::index_sequence<Axis...> /*axes*/) {
  constexpr bool left = std::is_same_v<ExecutionSpace::array_layout, Kokkos::LayoutLeft>;
  bool const in_planes = left && !contiguous;
  int const derivatives = Kokkos::dimension_scalar(view) - 1;
  std::int64_t strides[Rank], stride = in_planes ? 1 : derivatives + 1;
  for (int i = 0; i < Rank; ++i) {
    int const axis = left ? i : Rank - 1 - i;
    strides[axis] = stride;
    stride *= view.extent(axis);
  }
  std::int64_t const step = in_planes ? stride : 1;
  return {view.data(), {view.extent(Axis)...}, derivatives, {strides[Axis]...}, derivatives * step, 0, step};
}

/// `run(flux, wgb, src, wbs, residual)` is one of the kernels of Sacado's own benchmark.
template <class Fad, class Layout, class Run>
AdvectionProblem make_problem(int cells, int derivatives, Run const& run) {
  using P = AdvectionProblem;
  auto const unset = [](char const* label) { return Kokkos::ViewAllocateWithoutInitializing(label); };
  int const numbers = derivatives + 1;
  Kokkos::View<Fad***, Layout, ExecutionSpace> const flux(unset("flux"), cells, P::points, P::dimensions,
                                                          numbers);
  Kokkos::View<Fad****, Layout, ExecutionSpace> const wgb(unset("wgb"), cells, P::basis, P::points,
                                                          P::dimensions, numbers);
  Kokkos::View<Fad**, Layout, ExecutionSpace> const src(unset("src"), cells, P::points, numbers);
  Kokkos::View<Fad***, Layout, ExecutionSpace> const wbs(unset("wbs"), cells, P::basis, P::points, numbers);
  Kokkos::View<Fad**, Layout, ExecutionSpace> const residual(unset("residual"), cells, P::basis, numbers);

  auto const wrapped = [](auto const& view) {
    constexpr int rank = std::decay_t<decltype(view)>::Rank;
    return wrap<rank>(view, !std::is_same_v<Layout, ExecutionSpace::array_layout>,
                      std::make_index_sequence<rank>{});
  };
  return {wrapped(flux), wrapped(wgb),      wrapped(src),
          wrapped(wbs),  wrapped(residual), [=] { run(flux, wgb, src, wbs, residual); }};
}
}  // namespace trowel::bench::sacado
