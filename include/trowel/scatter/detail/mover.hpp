// The loops of a scatter, for one scalar type and one way to combine.
#pragma once
#include <trowel/scatter/detail/batch.hpp>

#include <cstring>

namespace trowel::detail::scatter {
struct Insert {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(T const& /*old*/, T const& value) const {
    return value;
  }
};

KOKKOS_FORCEINLINE_FUNCTION void prefetch_entry([[maybe_unused]] void const* address) {
#if !TROWEL_DEVICE_PASS
  __builtin_prefetch(address, 0, 2);
#endif
}

/// Moves the values of one plane. Each scalar of a target is written by one worker, which combines its pairs
/// in their order: that gives the same bits however the work is shared.
template <class T, class Operation>
struct Mover {
  static constexpr bool inserts = std::is_same_v<Operation, Insert>;
  Pairs pairs;
  char const* source;
  char* destination;
  std::int64_t source_stride, destination_stride;
  int width;
  Operation operation;

  KOKKOS_FORCEINLINE_FUNCTION T const* read(std::int64_t pair) const {
    return reinterpret_cast<T const*>(source + pairs.sources(pair) * source_stride);
  }
  KOKKOS_FORCEINLINE_FUNCTION T* entry(std::int64_t target) const {
    return reinterpret_cast<T*>(destination + target * destination_stride);
  }

  /// Combines one scalar of the group `row`.
  KOKKOS_FORCEINLINE_FUNCTION void move_group(std::int64_t row, std::int64_t begin, std::int64_t end,
                                              int scalar) const {
    bool const is_partial = pairs.form == Form::partial;
    T& target = entry(is_partial ? row : pairs.targets(row))[scalar];
    if constexpr (inserts) {
      target = read(end - 1)[scalar];
    } else {
      T result = is_partial ? read(begin++)[scalar] : target;
      for (; begin < end; ++begin) result = operation(result, read(begin)[scalar]);
      target = result;
    }
  }

  /// A GPU thread's part: neighbouring threads take neighbouring scalars.
  template <Form Storage>
  KOKKOS_FORCEINLINE_FUNCTION void move_tile(std::int64_t tile, int thread) const {
    if constexpr (Storage == Form::adjacent) {
      move_adjacent_items(tile * block_size * ScatterShape::adjacent_unroll + thread);
    } else if constexpr (Storage == Form::distinct) {
      move_distinct_items(tile * block_size * ScatterShape::unroll + thread);
    } else {
      auto const [row, scalar] = locate(tile * block_size + thread);
      if (row >= pairs.rows) return;
      if constexpr (Storage == Form::grouped) {
        move_group(row, pairs.starts(row), pairs.end_of(row), scalar);
      } else {
        move_sorted_group(static_cast<unsigned>(row), scalar);
      }
    }
  }

  /// A CPU thread's part: consecutive rows.
  template <Form Storage>
  KOKKOS_FORCEINLINE_FUNCTION void move_share(std::int64_t share, std::int64_t shares) const {
    std::int64_t begin = pairs.rows * share / shares, end = pairs.rows * (share + 1) / shares;
    if constexpr (Storage == Form::grouped) {
      move_groups(begin, end);
    } else if constexpr (Storage == Form::sorted) {
      while (!starts_group(begin)) ++begin;
      while (!starts_group(end)) ++end;
      move_pairs(begin, end);
    } else if constexpr (Storage == Form::adjacent) {
      move_adjacent(read(begin), entry(pairs.targets(begin)), (end - begin) * width);
    } else {
      move_pairs(begin, end);
    }
  }

 private:
  struct Item {
    std::int64_t row;
    int scalar;
  };

  KOKKOS_FORCEINLINE_FUNCTION Item locate(std::uint64_t item) const {
    std::uint64_t const row = width == 1 ? item : item / width;
    return {static_cast<std::int64_t>(row), static_cast<int>(item - row * width)};
  }

  KOKKOS_FORCEINLINE_FUNCTION bool starts_group(std::int64_t pair) const {
    return pair == 0 || pair == pairs.count || pairs.targets.list[pair] != pairs.targets.list[pair - 1];
  }

  KOKKOS_FORCEINLINE_FUNCTION void move_adjacent_items(std::int64_t first_item) const {
    constexpr int items = ScatterShape::adjacent_unroll;
    T const* const values =
        reinterpret_cast<T const*>(source + pairs.sources.first * source_stride) + first_item;
    T* const targets = entry(pairs.targets.first) + first_item;
    auto const left = static_cast<int>(math::min(pairs.count * width - first_item, items * block_size));
    T results[items];
    TROWEL_UNROLL
    for (int i = 0; i < items; ++i)
      if (i * block_size < left) results[i] = operation(targets[i * block_size], values[i * block_size]);
    TROWEL_UNROLL
    for (int i = 0; i < items; ++i)
      if (i * block_size < left) targets[i * block_size] = results[i];
  }

  /// Combines the group that starts at `first`, if one does. It looks several pairs ahead, so that their
  /// loads are in flight together.
  KOKKOS_FORCEINLINE_FUNCTION void move_sorted_group(unsigned first, int scalar) const {
    constexpr int ahead = ScatterShape::unroll;
    auto const count = static_cast<unsigned>(pairs.count);
    int const* const targets = pairs.targets.list;
    int const index = targets[first];
    if (first > 0 && targets[first - 1] == index) return;
    T& target = entry(index)[scalar];
    T result = inserts ? T{} : target;
    for (bool goes_on = true; goes_on; first += ahead) {
      bool belongs[ahead];
      int sources[ahead];
      T values[ahead];
      TROWEL_UNROLL
      for (int i = 0; i < ahead; ++i) {
        unsigned const pair = math::min(first + i, count - 1);
        belongs[i] = targets[pair] == index && first + i < count;
        sources[i] = static_cast<int>(pairs.sources(pair));
      }
      TROWEL_UNROLL
      for (int i = 0; i < ahead; ++i)
        if (belongs[i]) values[i] = reinterpret_cast<T const*>(source + sources[i] * source_stride)[scalar];
      TROWEL_UNROLL
      for (int i = 0; i < ahead; ++i)
        if (belongs[i]) result = operation(result, values[i]);
      goes_on = belongs[ahead - 1];
    }
    target = result;
  }

  KOKKOS_FORCEINLINE_FUNCTION void move_distinct_items(std::int64_t first_item) const {
    T* targets[ScatterShape::unroll] = {};
    T results[ScatterShape::unroll];
    TROWEL_UNROLL
    for (int i = 0; i < ScatterShape::unroll; ++i) {
      auto const [pair, scalar] = locate(first_item + i * block_size);
      if (pair >= pairs.count) continue;
      targets[i] = entry(pairs.targets(pair)) + scalar;
      results[i] = read(pair)[scalar];
    }
    if constexpr (!inserts) {
      TROWEL_UNROLL
      for (int i = 0; i < ScatterShape::unroll; ++i)
        if (targets[i]) results[i] = operation(*targets[i], results[i]);
    }
    TROWEL_UNROLL
    for (int i = 0; i < ScatterShape::unroll; ++i)
      if (targets[i]) *targets[i] = results[i];
  }

  KOKKOS_FORCEINLINE_FUNCTION void move_adjacent(T const* values, T* targets, std::int64_t count) const {
    if constexpr (inserts && std::is_trivially_copyable_v<T>) {
      memcpy(targets, values, count * sizeof(T));
    } else {
      for (std::int64_t i = 0; i < count; ++i) targets[i] = operation(targets[i], values[i]);
    }
  }

  /// Pair by pair, since a branch at the end of each short group would be mispredicted.
  KOKKOS_FORCEINLINE_FUNCTION void move_pairs(std::int64_t begin, std::int64_t end) const {
    std::int64_t const prefetch_end = pairs.sources.list ? end - ScatterShape::prefetch_distance : begin;
    if (width == 1) {
      for (std::int64_t pair = begin; pair < end; ++pair) {
        if (pair < prefetch_end) prefetch_entry(read(pair + ScatterShape::prefetch_distance));
        T* const target = entry(pairs.targets(pair));
        *target = operation(*target, *read(pair));
      }
      return;
    }
    for (std::int64_t pair = begin; pair < end; ++pair) {
      if (pair < prefetch_end) prefetch_entry(read(pair + ScatterShape::prefetch_distance));
      T const* const values = read(pair);
      T* const targets = entry(pairs.targets(pair));
      for (int i = 0; i < width; ++i) targets[i] = operation(targets[i], values[i]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void move_groups(std::int64_t first_row, std::int64_t end_row) const {
    for (std::int64_t row = first_row; row < end_row; ++row) {
      std::int64_t const begin = pairs.starts(row), end = pairs.end_of(row);
      for (int scalar = 0; scalar < width; ++scalar) move_group(row, begin, end, scalar);
    }
  }
};
}  // namespace trowel::detail::scatter
