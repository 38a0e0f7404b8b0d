// What a team does with each kind of task, but for panels.
#pragma once
#include <qr/detail/lanes.hpp>
#include <qr/detail/tasks.hpp>
#include <trowel/core/math.hpp>

namespace trowel::detail::qr {
/// Assembles and packs fronts. A team is one thread.
struct MoveWork {
  static constexpr char const* label = "trowel::qr::move";
  static constexpr int threads = 1, scratch_values = 0;
  int const* indices;

  KOKKOS_FUNCTION void operator()(Team const& team, ClearTask const task, double* /*scratch*/) const {
    for (int c = 0; c < task.width; ++c)
      set_lanes(team, task.target + c * task.stride, 0, task.height, [](int) { return 0.0; });
  }

  KOKKOS_FUNCTION void operator()(Team const& team, RowsTask const task, double* /*scratch*/) const {
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, task.count), [&](int i) {
      double* const row = task.front + indices[task.rows_at + i];
      for (auto k = task.offsets[i], end = task.offsets[i + 1]; k < end; ++k)
        row[task.columns[k] * task.stride] = task.values[k];
    });
  }

  KOKKOS_FUNCTION void operator()(Team const& team, PushTask const task, double* /*scratch*/) const {
    int const *const rows = indices + task.rows_at, *const columns = indices + task.columns_at;
    double const* source = task.source;
    for (int c = 0; c < task.count; ++c) {
      int const length = columns[2 * c];
      double* const target = task.parent + columns[2 * c + 1] * task.stride;
      map_lanes(
          team, 0, length, [=](int i) { return source[i]; }, [=](int i, double x) { target[rows[i]] = x; });
      source += length;
    }
  }

  KOKKOS_FUNCTION void operator()(Team const& team, PackTask task, double* /*scratch*/) const {
    int const *const taken = indices + task.taken_at, *const stair = indices + task.stair_at;
    auto const append = [&](double*& target, double const* source, int count) {
      if (!target) return;
      copy_lanes(team, source, target, count);
      target += count;
    };
    for (int c = 0; c < task.count; ++c) {
      double const* const column = task.source + c * task.stride;
      int const before = taken[c], after = taken[c + 1], in_r = math::min(after, task.rank);
      append(task.r, column, in_r);
      append(task.block, column + in_r, after - in_r);
      if (after == before || !task.householder) continue;
      int const length = stair[c] - before;
      double const tau = task.taus[c];
      set_lanes(team, task.householder, 0, length, [=](int i) { return i == 0 ? tau : column[before + i]; });
      task.householder += length;
    }
  }
};

/// C -= V (Tᵀ (Vᵀ C)), for updates too small for a call of the BLAS. Each thread has a few columns of C.
struct UpdateWork {
  static constexpr char const* label = "trowel::qr::update";
  static constexpr int group = 4, threads = panel_width / group,
                       scratch_values = 2 * panel_width * panel_width;

  KOKKOS_FUNCTION void operator()(Team const& team, UpdateTask const task, double* scratch) const {
    if (*task.live == 0) return;
    for_threads(team, ceil_div(task.width, group), [&](int g) {
      int const count = math::min(int{group}, task.width - g * group);
      double* columns[group];
      TROWEL_UNROLL
      for (int c = 0; c < group; ++c)
        columns[c] = task.target + (g * group + math::min(c, count - 1)) * task.stride;
      double *const first = scratch + 2 * g * group * panel_width, *const second =
                                                                       first + group * panel_width;
      multiply(team, task.reflectors, task.height, first, [&](int i, int c) { return columns[c][i]; });
      multiply(team, task.triangle, panel_width, second, [&](int i, int c) { return first[i * group + c]; });

      Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, task.height), [&](int i) {
        // Below the diagonal block the panel itself holds V, in the order that suits these lanes.
        double const* const v = i < panel_width ? task.reflectors + i * panel_width : task.panel + i;
        std::int64_t const step = i < panel_width ? 1 : task.stride;
        double sums[group];
        TROWEL_UNROLL
        for (int c = 0; c < group; ++c) sums[c] = columns[c][i];
        for (int start = 0; start < panel_width; start += 8) {
          TROWEL_UNROLL
          for (int k = start; k < start + 8; ++k) {
            TROWEL_UNROLL
            for (int c = 0; c < group; ++c) sums[c] -= v[k * step] * second[k * group + c];
          }
        }
        TROWEL_UNROLL
        for (int c = 0; c < group; ++c)
          if (c < count) columns[c][i] = sums[c];
      });
    });
  }

  /// `product`, by rows, is `left` (`panel_width` by `depth`) times `right` (`depth` by `group`).
  template <class Right>
  KOKKOS_FORCEINLINE_FUNCTION static void multiply(Team const& team, double const* left, int depth,
                                                   double* product, Right const& right) {
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, panel_width), [&](int k) {
      double sums[group] = {};
      auto const add_term = [&](int i) {
        double const factor = left[std::int64_t{i} * panel_width + k];
        TROWEL_UNROLL
        for (int c = 0; c < group; ++c) sums[c] += factor * right(i, c);
      };
      for (int i = 0; i < depth % 8; ++i) add_term(i);
      for (int i = depth % 8; i < depth; i += 8) {
        TROWEL_UNROLL
        for (int ahead = 0; ahead < 8; ++ahead) add_term(i + ahead);
      }
      TROWEL_UNROLL
      for (int c = 0; c < group; ++c) product[k * group + c] = sums[c];
    });
  }
};

/// Shares a list of tasks among the teams: in turn on a GPU, to whichever is free on a CPU.
template <class Task, class Work>
struct TaskListKernel {
  static constexpr char const* label = Work::label;
  Task const* tasks;
  int count;
  int* next;
  Work work;

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    double* const scratch = Work::scratch_values > 0
                                ? team_scratch<double>(team, Work::scratch_values * sizeof(double))
                                : nullptr;
    for (int i = team.league_rank(); i < count;) {
      work(team, tasks[i], scratch);
      i = on_gpu || team.league_size() == 1 ? i + team.league_size() : Kokkos::atomic_fetch_add(next, 1);
    }
  }
};
}  // namespace trowel::detail::qr
