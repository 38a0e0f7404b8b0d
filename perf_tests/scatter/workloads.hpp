// The pairs that the scatter benchmarks move, and the check of a result.
#pragma once
#include <harness/harness.hpp>
#include <trowel/scatter.hpp>

namespace trowel::bench {
/// Indices that are listed, in blocks of 2^`block_bits`, or else have a step from 0.
struct WorkloadSide {
  int extent;
  Span<int const> list = {};
  int step = 1, block_bits = 0;

  KOKKOS_FUNCTION int operator()(int i) const {
    return list.data() ? (list(i >> block_bits) << block_bits) + (i & ((1 << block_bits) - 1)) : i * step;
  }

  IndexSet set(int pairs) const {
    return list.data() ? IndexSet::blocked(extent, 1 << block_bits, list)
                       : IndexSet(extent, Stride(0, step, pairs));
  }
};

struct ScatterWorkload {
  int pairs;
  WorkloadSide from, to;
  Combine combine;
  double values, indices;  ///< that a call must read or write
};

ScatterWorkload contiguous_pairs(Queue const& queue, int pairs);
ScatterWorkload strided_pairs(Queue const& queue, int pairs);
ScatterWorkload blocked_pairs(Queue const& queue, int pairs);
ScatterWorkload random_pairs(Queue const& queue, int pairs);
/// From the eight corners of each cell of a cube of hexahedra to its nodes.
ScatterWorkload mesh_pairs(Queue const& queue, int cells);

/// The arrays of a workload, with random values. `T` is `float` or `double`.
template <class T>
struct ScatterArrays {
  Span<T> x, y;

  ScatterArrays(Queue const& queue, ScatterWorkload const& workload);

  /// Runs `call` once, and throws unless it changes `y` as the sequential reference does.
  Job checked_job(Queue const& queue, ScatterWorkload const& workload,
                  std::function<void()> const& call) const;
};
}  // namespace trowel::bench
