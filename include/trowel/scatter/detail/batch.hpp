// What one launch of a scatter is given.
#pragma once
#include <trowel/core/detail/launch.hpp>
#include <trowel/scatter/transfer.hpp>

#include <cstdint>
#include <functional>

namespace trowel::detail::scatter {
/// Indices that are listed, or else strided.
struct Sequence {
  int const* list = nullptr;
  std::int64_t first = 0, step = 1;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t operator()(std::int64_t k) const {
    return list ? list[k] : first + k * step;
  }
  KOKKOS_FUNCTION bool is_contiguous() const { return !list && step == 1; }
};

/// How a set of pairs is stored. Those of one target, a group, are adjacent and in the caller's order.
enum class Form : std::uint8_t {
  adjacent,  ///< one stretch of scalars onto another; a batch's arrays decide this, not the plan
  distinct,  ///< a target for each pair, and none repeats
  sorted,    ///< a target for each pair
  grouped,   ///< a target and a start for each group
  partial    ///< a start for each group, whose values are combined into the entry of the group's number
};

struct Pairs {
  Form form = Form::distinct;
  std::int64_t count = 0;
  std::int64_t rows = 0;  ///< the groups where they have starts, else `count`
  Sequence sources, targets, starts;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t end_of(std::int64_t row) const {
    return row + 1 < rows ? starts(row + 1) : count;
  }
};

/// One source and destination. An index stands for `width` adjacent scalars in each of several planes: the
/// columns and the entries of a block, where those are not adjacent in memory.
struct Route {
  ArrayLayout source, destination;
  int width, columns;
  int block_planes;                 ///< the entries of a block that are planes of their own
  int tiles_per_plane, first_tile;  ///< on a GPU
  int scalar_bytes;
  ScalarKind kind;
};

struct ScatterShape {
  /// Items that a GPU thread loads at once.
  static constexpr int unroll = 4, adjacent_unroll = 8;
  /// Pairs by which a CPU fetches listed entries ahead.
  static constexpr int prefetch_distance = 64;
};

struct Batch {
  static constexpr int capacity = 32;
  Pairs pairs;
  Combine combine;
  int route_count;
  std::int64_t workers;  ///< GPU threads, or shares of a CPU
  Route routes[capacity];
};

/// Launches a batch with the kernel for its value types.
using BatchLauncher = std::function<void(Queue const&, Batch const&)>;
}  // namespace trowel::detail::scatter
