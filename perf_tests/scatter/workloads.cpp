#include <reference/scatter.hpp>
#include <scatter/workloads.hpp>
#include <trowel/core/detail/sort.hpp>

#include <cmath>
#include <numeric>

namespace trowel::bench {
/// Uniform in [0, bound), from the seed and the position alone.
struct RandomIndex {
  std::uint64_t seed, bound;

  KOKKOS_FUNCTION std::uint64_t operator()(std::uint64_t i) const {
    std::uint64_t bits = (i + (seed << 40) + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return (bits >> 32) * bound >> 32;
  }
};

struct NodeOfCorner {
  int edge;

  KOKKOS_FUNCTION int operator()(int i) const {
    int const cell = i / 8, x = cell % edge + i % 2, y = cell / edge % edge + i / 2 % 2,
              z = cell / edge / edge + i / 4 % 2;
    return (z * (edge + 1) + y) * (edge + 1) + x;
  }
};

/// The check follows every this-many-th target, which keeps it short.
constexpr int scatter_sample_step = 251;

struct HasSampledTarget {
  WorkloadSide to;

  KOKKOS_FUNCTION bool operator()(int i) const { return to(i) % scatter_sample_step == 0; }
};

struct SampledTarget {
  WorkloadSide to;
  int const* pairs;

  KOKKOS_FUNCTION int operator()(int i) const { return to(pairs[i]) / scatter_sample_step; }
};

template <class T>
struct SampledValue {
  T const* values;
  WorkloadSide side;
  int const* pairs;  ///< all, if null

  KOKKOS_FUNCTION double operator()(int i) const { return values[side(pairs ? pairs[i] : i)]; }
};

namespace {
WorkloadSide random_side(Queue const& queue, std::uint64_t seed, int extent, int block_bits) {
  std::uint64_t const blocks = extent >> block_bits;
  return {extent, detail::tabulate<int>(queue, "trowel::bench::indices", blocks, RandomIndex{seed, blocks}),
          1, block_bits};
}
}  // namespace

/// Each value read and written once.
ScatterWorkload contiguous_pairs(Queue const& /*queue*/, int pairs) {
  return {pairs, {pairs}, {pairs}, Combine::insert, 2.0 * pairs, 0};
}

/// A source value read, and a target read and written.
ScatterWorkload strided_pairs(Queue const& /*queue*/, int pairs) {
  return {pairs, {2 * pairs, {}, 2}, {3 * pairs, {}, 3}, Combine::add, 3.0 * pairs, 0};
}

/// Two indices for each block of eight, the source read, and the destination read and written.
ScatterWorkload blocked_pairs(Queue const& queue, int pairs) {
  return {pairs,
          random_side(queue, 1, pairs, 3),
          random_side(queue, 2, pairs, 3),
          Combine::add,
          3.0 * pairs,
          0.25 * pairs};
}

/// Two indices and a source value for each pair, and the destination read and written.
ScatterWorkload random_pairs(Queue const& queue, int pairs) {
  return {
      pairs,      random_side(queue, 1, pairs, 0), random_side(queue, 2, pairs, 0), Combine::add, 3.0 * pairs,
      2.0 * pairs};
}

/// An index and a value for each corner, and each node read and written.
ScatterWorkload mesh_pairs(Queue const& queue, int cells) {
  int const edge = static_cast<int>(std::lround(std::cbrt(cells))),
            nodes = (edge + 1) * (edge + 1) * (edge + 1), pairs = 8 * cells;
  return {pairs,
          {pairs},
          {nodes, detail::tabulate<int>(queue, "trowel::bench::nodes", pairs, NodeOfCorner{edge})},
          Combine::add,
          pairs + 2.0 * nodes,
          1.0 * pairs};
}

template <class T>
ScatterArrays<T>::ScatterArrays(Queue const& queue, ScatterWorkload const& workload)
    : x(allocate<T>(queue, "trowel::bench::x", workload.from.extent)),
      y(allocate<T>(queue, "trowel::bench::y", workload.to.extent)) {
  timing::randomize(queue, x.data(), x.size(), 1);
  timing::randomize(queue, y.data(), y.size(), 2);
}

template <class T>
Job ScatterArrays<T>::checked_job(Queue const& queue, ScatterWorkload const& workload,
                                  std::function<void()> const& call) const {
  char const* const label = "trowel::bench::sample";
  auto const values_of = [&](std::size_t count, SampledValue<T> const& sample) {
    return to_host(queue, detail::tabulate<double>(queue, label, count, sample));
  };
  auto const destination = [&] {
    return values_of(detail::ceil_div(y.size(), scatter_sample_step),
                     {y.data(), {workload.to.extent, {}, scatter_sample_step}, nullptr});
  };
  auto const pairs = detail::select(queue, label, workload.pairs, HasSampledTarget{workload.to});
  auto const targets = to_host(
      queue, detail::tabulate<int>(queue, label, pairs.size(), SampledTarget{workload.to, pairs.data()}));
  std::vector<int> in_order(pairs.size());
  std::iota(in_order.begin(), in_order.end(), 0);
  auto const expected = reference::scatter(
      in_order, targets, values_of(pairs.size(), {x.data(), workload.from, pairs.data()}), destination(),
      [&](double old, double value) { return workload.combine == Combine::add ? old + value : value; });
  call();
  require_error_within(reference::relative_error(destination(), expected), sizeof(T) == 8 ? 1e-13 : 1e-6);
  return {call, sizeof(T) * workload.values + sizeof(int) * workload.indices, 1.0 * workload.pairs};
}

template struct ScatterArrays<float>;
template struct ScatterArrays<double>;
}  // namespace trowel::bench
