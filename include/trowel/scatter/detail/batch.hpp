// What one launch of a scatter is given.
#pragma once
#include <trowel/core/detail/launch.hpp>
#include <trowel/scatter/detail/pairs.hpp>
#include <trowel/scatter/transfer.hpp>

#include <cstdint>
#include <functional>

namespace trowel::detail::scatter {
/// One source and destination. An index stands for `width` adjacent scalars in each of several planes: the
/// columns and the entries of a block, where those are not adjacent in memory.
struct Route {
  ArrayLayout source, destination;
  int width, columns;
  int block_planes;                 ///< the entries of a block that are planes of their own
  int tiles_per_plane, first_tile;  ///< on a GPU
  int lead;                         ///< pairs by which a CPU fetches ahead; 0 for not at all
  int scalar_bytes;
  ScalarKind kind;
};

struct ScatterShape {
  /// Values of one group that are loaded at once.
  static constexpr int unroll = 4;

  /// On a GPU.
  KOKKOS_FUNCTION static constexpr int items_per_thread(Form form) {
    return form == Form::adjacent ? 8 : form == Form::distinct || form == Form::runs ? 4 : 1;
  }
};

struct Batch {
  static constexpr int capacity = 32;
  Pairs pairs;
  Combine combine;
  int route_count;
  std::int64_t workers;  ///< GPU threads, or shares of a CPU
  std::int64_t rows_per_share;
  Route routes[capacity];
};

/// Launches a batch with the kernel for its value types.
using BatchLauncher = std::function<void(Queue const&, Batch const&)>;
}  // namespace trowel::detail::scatter
