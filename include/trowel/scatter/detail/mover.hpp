// The loops of a scatter, for one scalar type and one way to combine.
#pragma once
#include <trowel/scatter/detail/batch.hpp>

#include <cstring>

namespace trowel::detail {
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
  KOKKOS_FORCEINLINE_FUNCTION void move_tile(std::int64_t tile, int thread) const {
    if (pairs.form == Form::distinct)
      return move_distinct_items(tile * block_size * ScatterShape::unroll + thread);
    auto const [row, scalar] = locate(tile * block_size + thread);
    if (row >= pairs.rows) return;
    if (pairs.form != Form::sorted) return move_group(row, pairs.starts(row), pairs.end_of(row), scalar);
    if (!starts_group(row)) return;
    std::int64_t end = row + 1;
    while (!starts_group(end)) ++end;
    move_group(row, row, end, scalar);
  }

  /// A CPU thread's part: consecutive rows.
  KOKKOS_FORCEINLINE_FUNCTION void move_share(std::int64_t share, std::int64_t shares) const {
    std::int64_t begin = pairs.rows * share / shares, end = pairs.rows * (share + 1) / shares;
    if (pairs.form == Form::grouped || pairs.form == Form::partial) return move_groups(begin, end);
    if (pairs.form == Form::sorted) {
      while (!starts_group(begin)) ++begin;
      while (!starts_group(end)) ++end;
    }
    std::int64_t const entry_bytes = width * sizeof(T);
    if (begin == end) return;
    if (pairs.sources.is_contiguous() && pairs.targets.is_contiguous() && source_stride == entry_bytes &&
        destination_stride == entry_bytes) {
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

/// A worker's part of one plane of a route.
struct MoveTask {
  Pairs const& pairs;
  Route const& route;
  int plane;
  std::int64_t part;    ///< a GPU's tile, or a CPU's share
  std::int64_t within;  ///< the thread in the tile, or the number of shares

  template <class T, class Operation>
  KOKKOS_FORCEINLINE_FUNCTION void run(Operation const& operation) const {
    int const column = plane == 0 ? 0 : plane / route.block_planes,
              entry = plane - column * route.block_planes;
    ArrayLayout const &from = route.source, &to = route.destination;
    Mover<T, Operation> const mover{pairs,
                                    from.data + column * from.column_stride + entry * from.stride,
                                    to.data + column * to.column_stride + entry * to.stride,
                                    from.stride * route.block_planes,
                                    to.stride * route.block_planes,
                                    route.width,
                                    operation};
    if constexpr (on_gpu) {
      mover.move_tile(part, static_cast<int>(within));
    } else {
      mover.move_share(part, within);
    }
  }
};

/// `Dispatch` runs a task with the scalar type and the operation that it stands for.
template <class Dispatch>
struct ScatterKernel {
  static constexpr char const* label = "trowel::scatter::move";
  Batch batch;
  Dispatch dispatch;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t worker) const {
    if constexpr (on_gpu) {
      int tile = static_cast<int>(worker / block_size), index = 0;
      while (index + 1 < batch.route_count && tile >= batch.routes[index + 1].first_tile) ++index;
      Route const& route = batch.routes[index];
      tile -= route.first_tile;
      int const plane = tile < route.tiles_per_plane ? 0 : tile / route.tiles_per_plane;
      dispatch(batch.combine, MoveTask{batch.pairs, route, plane, tile - plane * route.tiles_per_plane,
                                       worker % block_size});
    } else {
      for (int index = 0; index < batch.route_count; ++index) {
        Route const& route = batch.routes[index];
        for (int plane = 0; plane < route.columns * route.block_planes; ++plane)
          dispatch(batch.combine, MoveTask{batch.pairs, route, plane, worker, batch.workers});
      }
    }
  }
};

/// A caller's type and functor. Batches that insert are the plan's own copies.
template <class T, class Operation>
struct CustomDispatch {
  Operation operation;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Combine combine, MoveTask const& task) const {
    if (combine == Combine::insert) return task.run<T>(Insert{});
    task.run<T>(operation);
  }
};

template <class T, class Operation>
BatchLauncher custom_launcher(Operation const& operation) {
  return [&operation](Queue const& queue, Batch const& batch) {
    launch(queue, batch.workers, ScatterKernel<CustomDispatch<T, Operation>>{batch, {operation}});
  };
}
}  // namespace trowel::detail
