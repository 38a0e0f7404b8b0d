#pragma once
#include <trowel/dg/detail/arguments.hpp>
#include <trowel/dg/detail/face_nodes.hpp>
#include <trowel/dg/detail/fluxes.hpp>

namespace trowel::dg::detail {
/// The flux at the nodes of the small faces. The lanes take consecutive nodes of one mortar.
template <class P>
struct MortarFluxKernel {
  static constexpr char const* label = "trowel::dg::mortar_flux";
  using T = typename P::Scalar;
  static constexpr int dimension = P::Equations::dimension, variables = P::Conserved::size;
  P physics;
  MortarFluxArguments in;

  KOKKOS_FUNCTION int face_nodes() const { return dimension == 3 ? in.n * in.n : in.n; }
  KOKKOS_FUNCTION int mortar_nodes() const { return small_face_count(dimension) * face_nodes(); }
  KOKKOS_FUNCTION int items_per_mortar() const { return ceil_div(mortar_nodes(), lane_count<T>); }

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    std::int64_t const index = item / items_per_mortar();
    int const first = static_cast<int>(item - index * items_per_mortar()) * lane_count<T>;
    auto const node = [&](int l) { return math::min(first + l, mortar_nodes() - 1); };
    Mortar const& mortar = in.mortars[index];
    auto const small_state = [&](int l) {
      unsigned const position = static_cast<unsigned>(node(l)) / face_nodes(),
                     rest = node(l) - position * face_nodes();
      int const j = static_cast<int>(rest / in.n), i = static_cast<int>(rest) - j * in.n;
      int const number = mortar.small[position];
      return in.states.start(number, in.n, face_nodes() * variables) +
             in.states.nodes(number, opposite(mortar.face), in.n)(i, j) * variables;
    };
    auto const large_state = [&](int l) {
      return in.traces + (index * mortar_nodes() + node(l)) * variables;
    };

    auto const small = gather<variables, T>(small_state), large = gather<variables, T>(large_state);
    bool const with_logarithms = is_among(in.flux, logarithmic_fluxes), large_is_left = is_upper(mortar.face);
    auto const flux = two_point_flux(
        physics, in.flux, physics.node(choose(large_is_left, large, small), with_logarithms),
        physics.node(choose(large_is_left, small, large), with_logarithms), axis_of(mortar.face));
    TROWEL_UNROLL
    for (int l = 0; l < lane_count<T>; ++l) store(lane(flux, l), in.fluxes, index * mortar_nodes() + node(l));
  }
};
}  // namespace trowel::dg::detail
