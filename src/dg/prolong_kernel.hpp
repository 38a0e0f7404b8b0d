#pragma once
#include <trowel/core/detail/cache_hints.hpp>
#include <trowel/core/math.hpp>
#include <trowel/dg/detail/face_nodes.hpp>
#include <trowel/dg/detail/team_loops.hpp>

#include <algorithm>
#include <vector>

namespace trowel::dg::detail {
/// Interpolates a line of nodes to both its halves. `N` is their number, or 0 for any.
template <int N>
struct LineHalver {
  Kokkos::Array<double, 2 * N * N> matrix;  ///< the lower half's rows, then the upper half's

  LineHalver(std::vector<double> const& values, double const* /*on_device*/, int /*n*/) {
    std::copy_n(values.begin(), 2 * N * N, matrix.data());
  }

  KOKKOS_FUNCTION static constexpr int nodes() { return N; }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(double const* from, int from_step, double* to, int to_step,
                                              int to_upper_half) const {
    double line[N];
    TROWEL_UNROLL
    for (int k = 0; k < N; ++k) line[k] = from[k * from_step];
    TROWEL_UNROLL
    for (int row = 0; row < 2 * N; ++row) {
      double sum = matrix[row * N] * line[0];
      TROWEL_UNROLL
      for (int k = 1; k < N; ++k) sum += matrix[row * N + k] * line[k];
      to[row / N * to_upper_half + row % N * to_step] = sum;
    }
  }
};

template <>
struct LineHalver<0> {
  double const* matrix;
  int n;

  LineHalver(std::vector<double> const& /*values*/, double const* on_device, int count)
      : matrix(on_device), n(count) {}

  KOKKOS_FUNCTION int nodes() const { return n; }

  KOKKOS_FUNCTION void operator()(double const* from, int from_step, double* to, int to_step,
                                  int to_upper_half) const {
    for (int row = 0; row < 2 * n; ++row) {
      double sum = 0;
      for (int k = 0; k < n; ++k) sum += matrix[row * n + k] * from[k * from_step];
      to[row / n * to_upper_half + row % n * to_step] = sum;
    }
  }
};

/// How the mortars are dealt out: a team takes `rounds` batches, and of each batch `chunk` variables at a
/// time.
struct ProlongShape {
  int dimension, variables, mortar_size;
  int batch, rounds, chunk;
  int halved_size;  ///< of the intermediate in scratch
  bool streams;     ///< whether a batch's result is gathered in scratch too, and then written past the cache

  KOKKOS_FUNCTION std::size_t scratch_bytes() const {
    return sizeof(double) * (halved_size + (streams ? batch * mortar_size : 0));
  }
};

/// In 3D, halves the large faces along their first axis into team scratch, and from there along the second.
template <int N>
struct ProlongKernel {
  static constexpr char const* label = "trowel::dg::prolong_mortars";
  double const* u;
  double* traces;
  Mortar const* mortars;
  int mortar_count;
  ProlongShape shape;
  LineHalver<N> halve;

  KOKKOS_FORCEINLINE_FUNCTION int lines() const { return shape.dimension == 3 ? halve.nodes() : 1; }

  KOKKOS_FORCEINLINE_FUNCTION double const* large_node(int mortar, int i, int j) const {
    int const n = halve.nodes();
    std::int64_t const node =
        std::int64_t{mortars[mortar].large} * (n * n * lines()) + FaceNodes(mortars[mortar].face, n)(i, j);
    return u + node * shape.variables;
  }

  KOKKOS_FORCEINLINE_FUNCTION int large_step(int mortar) const {
    return FaceNodes(mortars[mortar].face, halve.nodes()).along_i * shape.variables;
  }

  /// No CPU foresees which lines the next faces lie in.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t first) const {
    for (auto m = first; m < math::min(first + shape.batch, mortar_count); ++m) {
      for (int j = 0; j < lines(); ++j) {
        for (int i = 0; i < halve.nodes(); ++i)
          prefetch_values(large_node(static_cast<int>(m), i, j), shape.variables);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void prolong_edges(Team const& team, int first, int count,
                                                 double* small) const {
    int const variables = shape.variables;
    for_each_triple(team, count, 1, variables, [&](int m, int, int v) {
      halve(large_node(first + m, 0, 0) + v, large_step(first + m), small + m * shape.mortar_size + v,
            variables, halve.nodes() * variables);
    });
  }

  /// `halved` is (mortar, half, j, i, variable of the chunk).
  KOKKOS_FORCEINLINE_FUNCTION void prolong_faces(Team const& team, int first, int count, double* halved,
                                                 double* small) const {
    int const n = halve.nodes(), variables = shape.variables, face_size = n * n * variables;
    for (int skipped = 0; skipped < variables; skipped += shape.chunk) {
      int const chunk = math::min(shape.chunk, variables - skipped), half_size = n * n * chunk;
      if (skipped > 0) synchronize(team);
      for_each_triple(team, count, n, chunk, [&](int m, int j, int v) {
        halve(large_node(first + m, 0, j) + skipped + v, large_step(first + m),
              halved + 2 * m * half_size + j * n * chunk + v, chunk, half_size);
      });
      synchronize(team);
      // With all variables at hand, the nodes along i form one run.
      int const runs = chunk == variables ? 1 : n;
      for_each_triple(team, runs, 2 * count, n * chunk / runs, [&](int run, int half, int k) {
        halve(halved + half * half_size + run * chunk + k, n * chunk,
              small + (half / 2 * 4 + half % 2) * face_size + run * variables + skipped + k, n * variables,
              2 * face_size);
      });
    }
  }

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    double* const scratch = team_scratch<double>(team, shape.scratch_bytes());
    int const rounds = on_gpu ? 1 : shape.rounds;
    bool const streams = !on_gpu && shape.streams;
    for (int round = 0; round < rounds; ++round) {
      std::int64_t const first = (std::int64_t{team.league_rank()} * rounds + round) * shape.batch;
      int const count = static_cast<int>(math::min(shape.batch, mortar_count - first));
      if (count <= 0) break;
      if constexpr (!on_gpu) prefetch(first + 2 * shape.batch);
      double* const target = traces + first * shape.mortar_size;
      double* const small = streams ? scratch + shape.halved_size : target;
      if (shape.dimension == 2) {
        prolong_edges(team, static_cast<int>(first), count, small);
      } else {
        prolong_faces(team, static_cast<int>(first), count, scratch, small);
      }
      if (streams) stream_values(small, target, count * shape.mortar_size);
    }
    if (streams) end_streaming();
  }
};
}  // namespace trowel::dg::detail
