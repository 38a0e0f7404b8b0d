// The rows of a scalar field on first-order hexahedra, on a GPU. They are so short that the general kernel
// spends its time on loops and indices. Here a lane loads two entries at once, and whole warps store the
// rows.
#pragma once
#include <fem/detail/gather.hpp>
#include <trowel/core/detail/vector_hints.hpp>

namespace trowel::fem::detail {
struct GatherShortRowsKernel {
  static constexpr char const* label = "trowel::fem::gather_short_rows";
  static constexpr int width = 8, lanes = width / 2, in_flight = 4, warp = 32;
  static constexpr int threads = 128, rows_per_team = threads / lanes, resident_teams = 12;
  Rows rows;
  int stride;  ///< of the sums in scratch: odd, and no less than the longest row
  double const* results;
  std::uint8_t const* places;
  RowOffsets offsets;
  double* values;

  struct Row {
    double* entries;
    int length;
  };
  struct alignas(16) TermPair {
    double first, second;
  };

  KOKKOS_FUNCTION std::size_t scratch_bytes() const {
    return rows_per_team * (sizeof(Row) + sizeof(double) * stride);
  }

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Row* const targets = trowel::detail::team_scratch<Row>(team, scratch_bytes());
    auto* const sums = reinterpret_cast<double*>(targets + rows_per_team);
    int const first = team.league_rank() * rows_per_team,
              count = math::min(int{rows_per_team}, rows.count - first);
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count), [&](int rank) {
      Row const row = sum_row(team, first + rank, sums + rank * stride);
      Kokkos::single(Kokkos::PerThread(team), [&] { targets[rank] = row; });
    });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, warp * count), [&](unsigned k) {
      Row const row = targets[k / warp];
      TROWEL_KEEP_ROLLED
      for (int j = static_cast<int>(k % warp); j < row.length; j += warp)
        row.entries[j] = sums[k / warp * stride + j];
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION Row sum_row(Team const& team, int r, double* sums) const {
    int const node = rows.nodes[r], begin = rows.offsets[r], end = rows.offsets[r + 1];
    int const unknown = node < 0 ? ~node : node;
    std::int64_t const offset = offsets[unknown];
    Row const row{values + offset, static_cast<int>(offsets[unknown + 1] - offset)};
    auto const each_lane = Kokkos::ThreadVectorRange(team, int{lanes});
    for (int k = begin; k < end; k += in_flight) {
      // Each lane has its own copy of these.
      TermPair terms[in_flight] = {};
      std::uint16_t place_pairs[in_flight] = {};
      Kokkos::parallel_for(each_lane, [&](int lane) {
        TROWEL_UNROLL
        for (int m = 0; m < in_flight; ++m) {
          unsigned const pair = rows.slots[math::min(k + m, end - 1)] * lanes + lane;
          terms[m] = reinterpret_cast<TermPair const*>(results)[pair];
          place_pairs[m] = reinterpret_cast<std::uint16_t const*>(places)[pair];
        }
      });
      if (k == begin) {
        Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, row.length),
                             [&](int j) { sums[j] = node < 0 ? 0 : row.entries[j]; });
      }
      TROWEL_UNROLL
      for (int m = 0; m < in_flight; ++m) {
        Kokkos::parallel_for(each_lane, [&](int) {
          if (k + m >= end) return;
          sums[place_pairs[m] & 255] += terms[m].first;
          sums[place_pairs[m] >> 8] += terms[m].second;
        });
      }
    }
    return row;
  }
};

/// Returns false, and launches nothing, if the rows do not fit the scratch.
inline bool launch_if_short(Queue const& queue, GatherShortRowsKernel const& kernel) {
  using Kernel = GatherShortRowsKernel;
  if (kernel.scratch_bytes() > trowel::detail::max_crowded_scratch_bytes) return false;
  launch_teams<Kernel::threads, Kernel::resident_teams>(
      queue,
      {ceil_div(kernel.rows.count, Kernel::rows_per_team), Kernel::rows_per_team, Kernel::lanes,
       kernel.scratch_bytes()},
      kernel);
  return true;
}
}  // namespace trowel::fem::detail
