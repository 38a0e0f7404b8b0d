// From the caller's index sets to the checked 32-bit sequences that a plan works on.
#pragma once
#include <trowel/scatter/detail/batch.hpp>
#include <trowel/scatter/index_set.hpp>

#include <limits>

namespace trowel::detail::scatter {
/// The most pairs of a plan with a list, and the longest span of its windows.
inline constexpr std::int64_t most_listed = std::numeric_limits<int>::max();

/// A sequence that owns its list. By default it counts from 0.
struct Indices {
  Sequence at;
  Span<int const> storage;

  Indices() = default;
  Indices(std::int64_t first, std::int64_t step) : at{nullptr, first, step} {}
  explicit Indices(Span<int const> const& list) : at{list.data()}, storage(list) {}

  std::size_t bytes() const { return storage.size() * sizeof(int); }
};

/// `list`, or its stride if it has one. Waits for `queue`.
Indices compress(Queue const& queue, Span<int const> const& list);

/// A new list of `indices(positions(k))` for k in [0, count).
Span<int> pick(Queue const& queue, Sequence indices, Sequence positions, std::int64_t count);

/// The first position in [0, count) whose value is at least `value`.
template <class Index>
KOKKOS_FUNCTION std::int64_t first_at_least(Index const* sorted, std::int64_t count, std::int64_t value) {
  std::int64_t low = 0;
  for (std::int64_t high = count; low < high;) {
    std::int64_t const middle = (low + high) / 2;
    if (sorted[middle] < value) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// Waits for `queue`.
std::int64_t index_at(Queue const& queue, RawIndices list, std::int64_t position);

/// One side of a plan. Its indices count blocks from the start of its window.
struct Side {
  std::size_t extent;
  IndexWindow window;
  Indices indices;
  bool is_listed = indices.at.list != nullptr;
};

/// \throws InvalidArgument if the sets are malformed or differ in length.
void check_lengths(IndexSet const& from, IndexSet const& to);

/// The largest block that both sets are made of.
int common_block(IndexSet const& from, IndexSet const& to);

/// Waits for `queue`. \throws InvalidArgument if an index is outside the extent.
Side read_side(Queue const& queue, char const* name, IndexSet const& set, int block);
}  // namespace trowel::detail::scatter
