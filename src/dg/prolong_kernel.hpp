#pragma once
#include <trowel/core/math.hpp>
#include <trowel/dg/detail/face_nodes.hpp>
#include <trowel/dg/detail/team_loops.hpp>

namespace trowel::detail {
/// Prolongs `batch` mortars to a team. `N` is the number of nodes to a direction, or 0 for any.
///
/// A thread takes one variable at one of the 2 n small nodes along the face's first axis. It interpolates
/// each line of the large face to that place, and then the resulting column along the second axis. So no sum
/// is formed twice, and threads exchange nothing. The column is in registers, or for N = 0 in team scratch.
template <int N>
struct ProlongKernel {
  static constexpr char const* label = "trowel::dg::prolong_mortars";
  double const* u;
  double* traces;
  dg::Mortar const* mortars;
  int mortar_count, batch, dimension, any_n, variables;
  double const* forward;                           ///< 2 n x n: the lower half's rows, then the upper half's
  Kokkos::Array<double, 2 * N * N + 1> constants;  ///< the same for N > 0, where a GPU needs no load for them

  KOKKOS_FUNCTION int nodes() const { return N > 0 ? N : any_n; }

  KOKKOS_FUNCTION std::size_t scratch_bytes(int threads) const {
    return N > 0 ? 0 : sizeof(double) * threads * any_n;
  }

  template <int Dimension>
  KOKKOS_FORCEINLINE_FUNCTION void prolong_column(int mortar, int place, int variable, double* column,
                                                  int column_stride) const {
    int const n = nodes(), lines = Dimension == 3 ? n : 1, half = place >= n, i = place - half * n;
    FaceNodes const face(mortars[mortar].face, n);
    double const* const large =
        u + std::int64_t{mortars[mortar].large} * (n * n * lines * variables) + variable;
    TROWEL_UNROLL
    for (int j = 0; j < lines; ++j) {
      double sum = 0;
      TROWEL_UNROLL
      for (int k = 0; k < n; ++k) sum += forward[place * n + k] * large[face(k, j) * variables];
      column[j * column_stride] = sum;
    }

    int const line_size = n * variables, face_size = lines * line_size;
    double* const small = traces +
                          (std::int64_t{mortar} * dg::small_face_count(Dimension) + half) * face_size +
                          i * variables + variable;
    if constexpr (Dimension == 2) {
      *small = column[0];
    } else {
      TROWEL_UNROLL
      for (int row = 0; row < 2 * n; ++row) {
        double sum = 0;
        TROWEL_UNROLL
        for (int k = 0; k < n; ++k) {
          sum += (N > 0 ? constants[row * n + k] : forward[row * n + k]) * column[k * column_stride];
        }
        small[row * line_size + (row >= n ? face_size : 0)] = sum;
      }
    }
  }

  template <int Dimension>
  KOKKOS_FORCEINLINE_FUNCTION void prolong_batch(Team const& team) const {
    int const first = team.league_rank() * batch, count = math::min(batch, mortar_count - first);
    int const places = 2 * nodes();
    if constexpr (N > 0) {
      for_each_pair(team, count * places, variables, [&](int row, int variable) {
        double column[N];
        prolong_column<Dimension>(first + row / places, row % places, variable, column, 1);
      });
    } else {
      double* const column = team_scratch<double>(team, scratch_bytes(team.team_size())) + team.team_rank();
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count * places * variables), [&](int item) {
        int const row = item / variables;
        prolong_column<Dimension>(first + row / places, row % places, item % variables, column,
                                  team.team_size());
      });
    }
  }

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    if (dimension == 2) {
      prolong_batch<2>(team);
    } else {
      prolong_batch<3>(team);
    }
  }
};
}  // namespace trowel::detail
