#pragma once
#include <trowel/core/detail/launch.hpp>

namespace trowel::detail {
/// Calls `body(row, column)` for all pairs, in no order. Neighbouring GPU threads get neighbouring columns,
/// however few a row has; a CPU runs two plain loops.
template <class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_pair(Team const& team, int rows, int columns, Body const& body) {
  if constexpr (on_gpu) {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, rows * columns), [&](int item) {
      int const row = static_cast<int>(static_cast<unsigned>(item) / static_cast<unsigned>(columns));
      body(row, item - row * columns);
    });
  } else {
    for (int row = 0; row < rows; ++row) {
#ifndef __CUDACC__
#pragma GCC ivdep
#endif
      for (int column = 0; column < columns; ++column) body(row, column);
    }
  }
}
}  // namespace trowel::detail
