// The pairs that the scatter benchmarks move, and the check of a result.
#pragma once
#include <harness/harness.hpp>
#include <trowel/core/detail/sort.hpp>
#include <trowel/scatter.hpp>

namespace trowel::bench {
/// Uniform in [0, bound), from the seed and the position alone.
struct RandomIndex {
  std::uint64_t seed;
  std::int64_t bound;

  KOKKOS_FUNCTION std::int64_t operator()(std::int64_t i) const {
    std::uint64_t bits = (static_cast<std::uint64_t>(i) + (seed << 40) + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return static_cast<std::int64_t>((bits >> 32) * static_cast<std::uint64_t>(bound) >> 32);
  }
};

struct StridedIndex {
  std::int64_t step;

  KOKKOS_FUNCTION std::int64_t operator()(std::int64_t i) const { return i * step; }
};

/// Index sets, and the same pairs as plain lists.
struct ScatterWorkload {
  IndexSet from_set, to_set;
  Span<int const> from, to;
  Combine combine;
  double bytes;  ///< that a call must move
};

/// `y(to(i)) += x(from(i))` with one atomic for each pair, in the given order. Insert is a plain store.
struct AtomicScatterKernel {
  static constexpr char const* label = "trowel::bench::atomic_scatter";
  int const *from, *to;
  double const* x;
  double* y;
  bool adds;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    if (adds) {
      Kokkos::atomic_add(y + to[i], x[from[i]]);
    } else {
      y[to[i]] = x[from[i]];
    }
  }
};

/// The arrays of a workload, with random values.
struct ScatterArrays {
  Span<double> x, y;

  ScatterArrays(Queue const& queue, ScatterWorkload const& workload);

  /// Runs `call` once, and throws unless it changes `y` as the sequential reference does.
  void check(Queue const& queue, ScatterWorkload const& workload, std::function<void()> const& call) const;
};
}  // namespace trowel::bench
