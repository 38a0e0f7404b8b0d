#pragma once
#include <dg/line_halves.hpp>
#include <trowel/core/detail/cache_hints.hpp>
#include <trowel/core/math.hpp>
#include <trowel/dg/detail/face_nodes.hpp>
#include <trowel/dg/detail/team_loops.hpp>

namespace trowel::dg::detail {
/// In 3D, halves the large faces along their first axis into team scratch, and from there along the second.
template <int N>
struct ProlongKernel {
  static constexpr char const* label = "trowel::dg::prolong_mortars";
  FaceStates states;
  double* traces;
  Mortar const* mortars;
  int mortar_count;
  MortarShape shape;
  LineHalves<N> halves;

  KOKKOS_FORCEINLINE_FUNCTION int lines() const { return shape.dimension == 3 ? halves.nodes() : 1; }

  KOKKOS_FORCEINLINE_FUNCTION FaceNodes large_nodes(int mortar) const {
    return states.nodes(mortars[mortar].large, mortars[mortar].face, halves.nodes());
  }

  KOKKOS_FORCEINLINE_FUNCTION double const* large_node(int mortar, int i, int j) const {
    int const n = halves.nodes();
    return states.start(mortars[mortar].large, n, n * lines() * shape.variables) +
           large_nodes(mortar)(i, j) * shape.variables;
  }

  KOKKOS_FORCEINLINE_FUNCTION int large_step(int mortar) const {
    return large_nodes(mortar).along_i * shape.variables;
  }

  /// No CPU foresees which lines the next faces lie in.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t first) const {
    for (auto m = first; m < math::min(first + shape.batch, mortar_count); ++m) {
      for (int j = 0; j < lines(); ++j) {
        for (int i = 0; i < halves.nodes(); ++i)
          prefetch_values(large_node(static_cast<int>(m), i, j), shape.variables);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void prolong_edges(Team const& team, int first, int count,
                                                 double* small) const {
    int const variables = shape.variables;
    for_each_triple(team, count, 1, variables, [&](int m, int, int v) {
      halves.split(large_node(first + m, 0, 0) + v, large_step(first + m), small + m * shape.mortar_size + v,
                   variables, halves.nodes() * variables);
    });
  }

  /// `halved` is (mortar, half, j, i, variable of the chunk).
  KOKKOS_FORCEINLINE_FUNCTION void prolong_faces(Team const& team, int first, int count, double* halved,
                                                 double* small) const {
    int const n = halves.nodes(), variables = shape.variables, face_size = n * n * variables;
    for (int skipped = 0; skipped < variables; skipped += shape.chunk) {
      int const chunk = math::min(shape.chunk, variables - skipped), half_size = n * n * chunk;
      if (skipped > 0) synchronize(team);
      for_each_triple(team, count, n, chunk, [&](int m, int j, int v) {
        halves.split(large_node(first + m, 0, j) + skipped + v, large_step(first + m),
                     halved + 2 * m * half_size + j * n * chunk + v, chunk, half_size);
      });
      synchronize(team);
      // With all variables at hand, the nodes along i form one run.
      int const runs = chunk == variables ? 1 : n;
      for_each_triple(team, runs, 2 * count, n * chunk / runs, [&](int run, int half, int k) {
        halves.split(halved + half * half_size + run * chunk + k, n * chunk,
                     small + (half / 2 * 4 + half % 2) * face_size + run * variables + skipped + k,
                     n * variables, 2 * face_size);
      });
    }
  }

  /// By whole warps on a GPU, and past the cache on a CPU.
  KOKKOS_FORCEINLINE_FUNCTION void store(Team const& team, double const* small, double* target,
                                         int count) const {
    if constexpr (on_gpu) {
      synchronize(team);
      for_each_triple(team, 1, 1, count, [&](int, int, int k) { target[k] = small[k]; });
    } else {
      stream_values(small, target, count);
    }
  }

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    double* const scratch = team_scratch<double>(team, shape.scratch_bytes());
    int const rounds = on_gpu ? 1 : shape.rounds;
    bool const streams = shape.streams;
    for (int round = 0; round < rounds; ++round) {
      std::int64_t const first = (std::int64_t{team.league_rank()} * rounds + round) * shape.batch;
      int const count = static_cast<int>(math::min(shape.batch, mortar_count - first));
      if (count <= 0) break;
      if constexpr (!on_gpu) prefetch(first + 2 * shape.batch);
      double* const target = traces + first * shape.mortar_size;
      double* const small = streams ? scratch + shape.halved_size : target;
      // A GPU streams only edges, and its compiler must see which memory a store goes to.
      if (on_gpu && streams) {
        prolong_edges(team, static_cast<int>(first), count, scratch);
      } else if (shape.dimension == 2) {
        prolong_edges(team, static_cast<int>(first), count, on_gpu ? target : small);
      } else {
        prolong_faces(team, static_cast<int>(first), count, scratch, on_gpu ? target : small);
      }
      if (streams) store(team, on_gpu ? scratch : small, target, count * shape.mortar_size);
    }
    if (streams) end_streaming();
  }
};
}  // namespace trowel::dg::detail
