// Sorting and selection on the queue, for set-up: these allocate, and wait for the queue.
#pragma once
#include <trowel/core/detail/launch.hpp>
#include <trowel/core/memory.hpp>

#include <cstdint>

namespace trowel::detail {
/// The number of bits that hold every integer in [0, largest].
constexpr int bits_for(std::uint64_t largest) { return largest == 0 ? 0 : 1 + bits_for(largest >> 1); }

/// Sorts `keys`, which are in [0, 2^key_bits), and moves `values` with them. Equal keys keep their order.
/// \throws InvalidArgument if the lengths differ or reach 2^31.
void sort_by_key(Queue const& queue, Span<int> const& keys, Span<int> const& values, int key_bits);
void sort_by_key(Queue const& queue, Span<std::int64_t> const& keys, Span<int> const& values, int key_bits);
void sort_by_key(Queue const& queue, Span<std::uint64_t> const& keys, Span<int> const& values, int key_bits);

/// The positions of the flags that are set, in rising order. There are fewer than 2^31 flags.
Span<int> positions_of(Queue const& queue, char const* label, Span<bool const> const& flags);

template <class T, class Function>
struct TabulateKernel {
  T* values;
  Function function;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { values[i] = static_cast<T>(function(i)); }
};

/// A new array of `function(i)` for i in [0, count). Does not wait.
template <class T, class Function>
Span<T> tabulate(Queue const& queue, char const* label, std::int64_t count, Function const& function) {
  auto values = allocate<T>(queue, label, count);
  launch(queue, label, count, TabulateKernel<T, Function>{values.data(), function});
  return values;
}

/// Each i in [0, count) for which `predicate(i)` holds, in rising order.
template <class Predicate>
Span<int> select(Queue const& queue, char const* label, std::int64_t count, Predicate const& predicate) {
  return positions_of(queue, label, tabulate<bool>(queue, label, count, predicate));
}
}  // namespace trowel::detail
