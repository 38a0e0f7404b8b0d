// What prolongation and projection share.
#pragma once
#include <trowel/core/detail/kokkos_compat.hpp>
#include <trowel/dg/detail/namespace.hpp>

#include <algorithm>
#include <vector>

namespace trowel::dg::detail {
/// Maps a line of `N` nodes to its two halves with a matrix of halves.hpp, or back with its transpose.
template <int N>
struct LineHalves {
  Kokkos::Array<double, 2 * N * N> matrix;

  LineHalves(std::vector<double> const& values, double const* /*on_device*/, int /*n*/) {
    std::copy_n(values.begin(), 2 * N * N, matrix.data());
  }

  KOKKOS_FUNCTION static constexpr int nodes() { return N; }

  KOKKOS_FORCEINLINE_FUNCTION void split(double const* from, int from_step, double* to, int to_step,
                                         int to_upper_half) const {
    double line[N];
    TROWEL_UNROLL
    for (int k = 0; k < N; ++k) line[k] = from[k * from_step];
    TROWEL_UNROLL
    for (int row = 0; row < 2 * N; ++row) {
      // One product to a sum, or copies of this loop might differ in which they fuse.
      double sum = 0;
      TROWEL_UNROLL
      for (int k = 0; k < N; ++k) sum += matrix[row * N + k] * line[k];
      to[row / N * to_upper_half + row % N * to_step] = sum;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void join(double const* from, int from_step, int to_upper_half, double* to,
                                        int to_step) const {
    double line[N] = {};
    TROWEL_UNROLL
    for (int row = 0; row < 2 * N; ++row) {
      double const value = from[row / N * to_upper_half + row % N * from_step];
      TROWEL_UNROLL
      for (int k = 0; k < N; ++k) line[k] += matrix[row * N + k] * value;
    }
    TROWEL_UNROLL
    for (int k = 0; k < N; ++k) to[k * to_step] = line[k];
  }
};

/// For any number of nodes.
template <>
struct LineHalves<0> {
  double const* matrix;
  int n;

  LineHalves(std::vector<double> const& /*values*/, double const* on_device, int count)
      : matrix(on_device), n(count) {}

  KOKKOS_FUNCTION int nodes() const { return n; }

  KOKKOS_FUNCTION void split(double const* from, int from_step, double* to, int to_step,
                             int to_upper_half) const {
    for (int row = 0; row < 2 * n; ++row) {
      double sum = 0;
      for (int k = 0; k < n; ++k) sum += matrix[row * n + k] * from[k * from_step];
      to[row / n * to_upper_half + row % n * to_step] = sum;
    }
  }

  KOKKOS_FUNCTION void join(double const* from, int from_step, int to_upper_half, double* to,
                            int to_step) const {
    for (int k = 0; k < n; ++k) {
      double sum = 0;
      for (int row = 0; row < 2 * n; ++row)
        sum += matrix[row * n + k] * from[row / n * to_upper_half + row % n * from_step];
      to[k * to_step] = sum;
    }
  }
};

/// How the mortars are dealt out: a team takes `rounds` batches, and of each batch `chunk` variables at a
/// time.
struct MortarShape {
  int dimension, variables, mortar_size;
  int batch, rounds, chunk;
  int halved_size;  ///< of the intermediate in scratch
  bool streams;     ///< whether a batch's result is gathered in scratch too, and then written in one run

  KOKKOS_FUNCTION std::size_t scratch_bytes() const {
    return sizeof(double) * (halved_size + (streams ? batch * mortar_size : 0));
  }
};
}  // namespace trowel::dg::detail
