// Loops of one team thread over its vector lanes: a warp on a GPU, SIMD instructions on a CPU.
#pragma once
#include <trowel/core/detail/launch.hpp>

namespace trowel::detail::qr {
inline constexpr int warp_lanes = 32;

/// Calls `store(i, load(i))` for each i in [begin, end). No store may change another i's load.
template <class Load, class Store>
KOKKOS_FORCEINLINE_FUNCTION void map_lanes([[maybe_unused]] Team const& team, int begin, int end,
                                           Load const& load, Store const& store) {
  if constexpr (on_gpu) {
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, warp_lanes), [&](int lane) {
      constexpr int in_flight = 4;
      for (int i = begin + lane; i < end; i += in_flight * warp_lanes) {
        double values[in_flight];
        TROWEL_UNROLL
        for (int k = 0; k < in_flight; ++k)
          values[k] = i + k * warp_lanes < end ? load(i + k * warp_lanes) : 0;
        TROWEL_UNROLL
        for (int k = 0; k < in_flight; ++k)
          if (i + k * warp_lanes < end) store(i + k * warp_lanes, values[k]);
      }
    });
  } else {
    TROWEL_SIMD
    for (int i = begin; i < end; ++i) store(i, load(i));
  }
}

/// Sets `target[i] = value(i)` for each i in [begin, end).
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION void set_lanes(Team const& team, double* target, int begin, int end,
                                           Value const& value) {
  map_lanes(team, begin, end, value, [=](int i, double x) { target[i] = x; });
}

KOKKOS_FORCEINLINE_FUNCTION void copy_lanes(Team const& team, double const* source, double* target,
                                            int count) {
  set_lanes(team, target, 0, count, [=](int i) { return source[i]; });
}

/// The sum of `term(i)` over [begin, end), in an order that depends on the bounds alone. All lanes get it.
template <class Term>
KOKKOS_FORCEINLINE_FUNCTION double sum_lanes([[maybe_unused]] Team const& team, int begin, int end,
                                             Term const& term) {
  double sum = 0;
  if constexpr (on_gpu) {
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, warp_lanes),
        [&](int lane, double& partial) {
          constexpr int in_flight = 4;
          for (int i = begin + lane; i < end; i += in_flight * warp_lanes) {
            double values[in_flight];
            TROWEL_UNROLL
            for (int k = 0; k < in_flight; ++k)
              values[k] = i + k * warp_lanes < end ? term(i + k * warp_lanes) : 0;
            partial += (values[0] + values[1]) + (values[2] + values[3]);
          }
        },
        sum);
  } else {
    constexpr int lanes = 8;
    int i = begin;
    if (end - i >= lanes) {
      double even[lanes] = {}, odd[lanes] = {};
      for (; i + 2 * lanes <= end; i += 2 * lanes) {
        TROWEL_SIMD
        for (int k = 0; k < lanes; ++k) {
          even[k] += term(i + k);
          odd[k] += term(i + lanes + k);
        }
      }
      if (i + lanes <= end) {
        TROWEL_SIMD
        for (int k = 0; k < lanes; ++k) even[k] += term(i + k);
        i += lanes;
      }
      for (int k = 0; k < lanes; ++k) even[k] += odd[k];
      sum = ((even[0] + even[4]) + (even[2] + even[6])) + ((even[1] + even[5]) + (even[3] + even[7]));
    }
    for (; i < end; ++i) sum += term(i);
  }
  return sum;
}

template <class Action>
KOKKOS_FORCEINLINE_FUNCTION void on_one_lane(Team const& team, Action const& action) {
  Kokkos::single(Kokkos::PerThread(team), action);
}

/// Calls `action(i)` for each i in [0, count). A thread gets the same i in every such loop of that count.
template <class Action>
KOKKOS_FORCEINLINE_FUNCTION void for_threads(Team const& team, int count, Action const& action) {
  for (int i = team.team_rank(); i < count; i += team.team_size()) action(i);
}

/// A CPU's team is one thread.
KOKKOS_FORCEINLINE_FUNCTION void barrier([[maybe_unused]] Team const& team) {
  if constexpr (on_gpu) team.team_barrier();
}
}  // namespace trowel::detail::qr
