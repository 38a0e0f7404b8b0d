#pragma once
#include <trowel/dg/detail/arguments.hpp>
#include <trowel/dg/detail/euler_physics.hpp>

namespace trowel::dg::detail {
/// The blending factor of Hennemann, Rueda-Ramirez, Hindenlang and Gassner (2021), before smoothing: how much
/// of an element's energy lies in its two highest shells of Legendre modes.
template <class P>
struct IndicatorTask {
  static constexpr char const* label = "trowel::dg::indicator";
  using T = typename P::Scalar;
  using E = typename P::Equations;
  P physics;
  IndicatorArguments in;

  KOKKOS_FORCEINLINE_FUNCTION T indicated(Values<E::variables, T> const& u) const {
    if constexpr (offers<OwnIndicator, E>) {
      return from_lanes<T>(
          [&](int l) { return static_cast<double>(physics.equations.indicator(lane(u, l))); });
    } else {
      return physics.indicated(u, in.indicator.variable);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void to_modes(T* line, int stride) const {
    int const n = in.slots.n;
    T nodal[max_nodes];
    TROWEL_UNROLL
    for (int k = 0; k < max_nodes; ++k) nodal[k] = k < n ? line[k * stride] : T{};
    for (int mode = 0; mode < n; ++mode) {
      T sum{};
      TROWEL_UNROLL
      for (int k = 0; k < max_nodes; ++k) {
        if (k < n) sum += in.operators->to_modes[mode][k] * nodal[k];
      }
      line[mode * stride] = sum;
    }
  }

  /// The squares of a line of modes: of the highest shell, of the next, and of the rest.
  KOKKOS_FORCEINLINE_FUNCTION void sum_shells(T const* line, int stride, int shell_across,
                                              T* energies) const {
    T highest{}, next{}, rest{};
    for (int mode = 0; mode < in.slots.n; ++mode) {
      int const depth = in.slots.n - 1 - math::max(mode, shell_across);
      T const square = line[mode * stride] * line[mode * stride];
      highest += depth == 0 ? square : T{};
      next += depth == 1 ? square : T{};
      rest += depth > 1 ? square : T{};
    }
    energies[0] = highest;
    energies[1] = next;
    energies[2] = rest;
  }

  KOKKOS_FUNCTION double alpha(double highest, double next, double rest) const {
    auto const share = [](double part, double whole) { return whole == 0 ? 0 : part / whole; };
    double const energy = math::max(share(highest, highest + next + rest), share(next, next + rest));
    constexpr double sharpness = 9.210240366975849;  // ln 9999
    double value = 1 / (1 + math::exp(-sharpness * (energy - in.threshold) / in.threshold));
    // A constant gives 1e-4, a usual alpha_min. The margin keeps the last bit of exp from deciding that tie.
    if (value < in.indicator.alpha_min * (1 - 1e-10)) value = 0;
    if (value > 1 - in.indicator.alpha_min) value = 1;
    return math::min(value, in.indicator.alpha_max);
  }

  KOKKOS_FUNCTION void operator()(Worker<T> const& worker) const {
    int const n = in.slots.n, lines = in.slots.lines(E::dimension);
    T* const energies = worker.memory + in.slots.count(E::dimension);
    for (int node = worker.rank; node < n * lines; node += worker.step) {
      worker.memory[in.slots.of(node)] = indicated(gather<E::variables, T>(
          [&](int l) { return in.u + (std::int64_t{worker.element(l)} * n * lines + node) * E::variables; }));
    }
    TROWEL_KEEP_ROLLED
    for (int axis = 0; axis < E::dimension; ++axis) {
      synchronize(worker.team);
      for (int k = worker.rank; k < lines; k += worker.step) {
        int const j = k / n, i = k - j * n;
        T* const line = worker.memory + in.slots.line_start(axis, i, j);
        to_modes(line, in.slots.stride(axis));
        if (axis == E::dimension - 1)
          sum_shells(line, in.slots.stride(axis), math::max(i, j), energies + 3 * k);
      }
    }
    synchronize(worker.team);
    if (worker.rank != 0 || !worker.stores()) return;
    T highest{}, next{}, rest{};
    for (int k = 0; k < lines; ++k) {
      highest += energies[3 * k];
      next += energies[3 * k + 1];
      rest += energies[3 * k + 2];
    }
    TROWEL_KEEP_ROLLED
    for (int l = 0; l < lane_count<T>; ++l) {
      if (worker.true_lane(l) != l) continue;
      in.alpha[worker.element(l)] = alpha(lane(highest, l), lane(next, l), lane(rest, l));
    }
  }
};
}  // namespace trowel::dg::detail
