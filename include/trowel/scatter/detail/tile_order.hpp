// The loop order of a GPU: neighbouring threads of a tile take neighbouring scalars.
#pragma once
#include <trowel/scatter/detail/plane.hpp>

namespace trowel::detail::scatter {
struct TileItem {
  std::int64_t row;
  int scalar;
};

/// The item that comes `offset` after `first`, in rows of `width` scalars.
KOKKOS_FORCEINLINE_FUNCTION TileItem item_after(TileItem first, unsigned offset, unsigned width) {
  if (width == 1) return {first.row + offset, 0};
  unsigned const scalars = first.scalar + offset, rows = scalars / width;
  return {first.row + rows, static_cast<int>(scalars - rows * width)};
}

template <class T, class Operation>
KOKKOS_FORCEINLINE_FUNCTION void move_adjacent_items(Plane<T, Operation> const& plane, std::int64_t first) {
  constexpr int items = ScatterShape::items_per_thread(Form::adjacent);
  T const* const values = plane.values(plane.pairs.sources.first) + first;
  T* const targets = plane.targets(plane.pairs.targets.first) + first;
  auto const left = static_cast<int>(math::min(plane.pairs.count * plane.width - first, items * block_size));
  T results[items];
  TROWEL_UNROLL
  for (int i = 0; i < items; ++i)
    if (i * block_size < left) results[i] = plane.combine(targets[i * block_size], values[i * block_size]);
  TROWEL_UNROLL
  for (int i = 0; i < items; ++i)
    if (i * block_size < left) targets[i * block_size] = results[i];
}

template <Form Storage, class T, class Operation>
KOKKOS_FORCEINLINE_FUNCTION void move_distinct_items(Plane<T, Operation> const& plane, TileItem first) {
  constexpr int items = ScatterShape::items_per_thread(Storage);
  Pairs const& pairs = plane.pairs;
  T const* values[items];
  T* targets[items];
  T results[items];
  // Items past the end repeat the first, and are not stored: no branch then comes between the loads.
  int inside = 0;
  TROWEL_UNROLL
  for (int i = 0; i < items; ++i) {
    TileItem item = item_after(first, i * block_size, plane.width);
    inside += item.row < pairs.count;
    if (item.row >= pairs.count) item = first;
    IndexPair const pair = Storage == Form::runs
                               ? (*pairs.runs.holding(item.row))(item.row)
                               : IndexPair{pairs.sources(item.row), pairs.targets(item.row)};
    values[i] = plane.values(pair.source) + item.scalar;
    targets[i] = plane.targets(pair.target) + item.scalar;
  }
  TROWEL_UNROLL
  for (int i = 0; i < items; ++i) results[i] = plane.combine(*targets[i], *values[i]);
  TROWEL_UNROLL
  for (int i = 0; i < items; ++i)
    if (i < inside) *targets[i] = results[i];
}

/// Combines the group that starts at `first`, if one does. It looks several pairs ahead, so that their loads
/// are in flight together.
template <class T, class Operation>
KOKKOS_FORCEINLINE_FUNCTION void move_sorted_group(Plane<T, Operation> const& plane, unsigned first,
                                                   int scalar) {
  constexpr int ahead = ScatterShape::unroll;
  auto const count = static_cast<unsigned>(plane.pairs.count);
  int const* const targets = plane.pairs.targets.list;
  int const index = targets[first];
  if (first > 0 && targets[first - 1] == index) return;
  T& target = plane.targets(index)[scalar];
  T result = plane.inserts ? T{} : target;
  for (bool goes_on = true; goes_on; first += ahead) {
    bool belongs[ahead];
    int sources[ahead];
    T values[ahead];
    TROWEL_UNROLL
    for (int i = 0; i < ahead; ++i) {
      unsigned const pair = math::min(first + i, count - 1);
      belongs[i] = targets[pair] == index && first + i < count;
      sources[i] = static_cast<int>(plane.pairs.sources(pair));
    }
    TROWEL_UNROLL
    for (int i = 0; i < ahead; ++i)
      if (belongs[i]) values[i] = plane.values(sources[i])[scalar];
    TROWEL_UNROLL
    for (int i = 0; i < ahead; ++i)
      if (belongs[i]) result = plane.combine(result, values[i]);
    goes_on = belongs[ahead - 1];
  }
  target = result;
}

template <Form Storage, class T, class Operation>
KOKKOS_FORCEINLINE_FUNCTION void move_tile(Plane<T, Operation> const& plane, std::int64_t tile, int thread) {
  std::uint64_t const first = tile * block_size * ScatterShape::items_per_thread(Storage) + thread;
  if constexpr (Storage == Form::adjacent) {
    move_adjacent_items(plane, first);
  } else {
    auto const row = static_cast<std::int64_t>(plane.width == 1 ? first : first / plane.width);
    auto const scalar = static_cast<int>(first - row * plane.width);
    if (row >= plane.pairs.rows) return;
    if constexpr (Storage == Form::grouped) {
      plane.move_group(row, plane.pairs.starts(row), plane.pairs.end_of(row), scalar);
    } else if constexpr (Storage == Form::sorted) {
      move_sorted_group(plane, static_cast<unsigned>(row), scalar);
    } else {
      move_distinct_items<Storage>(plane, {row, scalar});
    }
  }
}
}  // namespace trowel::detail::scatter
