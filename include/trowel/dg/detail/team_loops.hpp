#pragma once
#include <trowel/core/detail/launch.hpp>
#include <trowel/core/detail/vector_hints.hpp>
#include <trowel/dg/detail/namespace.hpp>

namespace trowel::dg::detail {
/// Calls `body(i, j, k)` for all triples, in no order. Neighbouring GPU threads get neighbouring k, however
/// few there are; a CPU runs three plain loops, and vectorises the last.
template <class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_triple(Team const& team, int is, int js, int ks, Body const& body) {
  if constexpr (on_gpu) {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, is * js * ks), [&](int item) {
      unsigned const row = static_cast<unsigned>(item) / ks, i = row / js;
      body(static_cast<int>(i), static_cast<int>(row - i * js), static_cast<int>(item - row * ks));
    });
  } else {
    for (int i = 0; i < is; ++i) {
      for (int j = 0; j < js; ++j) {
        TROWEL_INDEPENDENT
        for (int k = 0; k < ks; ++k) body(i, j, k);
      }
    }
  }
}

/// Orders the team's use of its scratch. A CPU's team is one thread.
KOKKOS_FORCEINLINE_FUNCTION void synchronize(Team const& team) {
  if constexpr (on_gpu) team.team_barrier();
}
}  // namespace trowel::dg::detail
