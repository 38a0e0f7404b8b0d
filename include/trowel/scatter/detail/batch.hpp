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
  int scalar_bytes;
  ScalarKind kind;
};

#ifndef SC_TUNE
#define SC_D 64
#define SC_B 16
#define SC_G 0
#define SC_M 0
#define SC_S 128
#else
inline int sc_env(char const* n, int d) { return getenv(n) ? atoi(getenv(n)) : d; }
inline long const SC_D = sc_env("SC_D", 64), SC_B = sc_env("SC_B", 16), SC_G = sc_env("SC_G", 0),
                  SC_M = sc_env("SC_M", 0), SC_S = sc_env("SC_S", 128);
#endif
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
