// The tasks that assemble and pack fronts. A team's threads take a task's columns in turn.
#pragma once
#include <qr/detail/lanes.hpp>
#include <qr/detail/tasks.hpp>
#include <trowel/core/math.hpp>

namespace trowel::detail::qr {
struct MoveWork {
  static constexpr char const* label = "trowel::qr::move";
  static constexpr int threads = 8, scratch_values = 0;
  using Mover = Thread<threads>;
  int const* indices;

  KOKKOS_FUNCTION void operator()(Mover const& thread, ClearTask const task, double* /*scratch*/) const {
    for (int c = thread.rank(); c < task.width; c += Mover::count) {
      double* const column = task.target + c * task.stride;
      thread.map(
          0, task.height, [](int) { return 0.0; }, [=](int i, double zero) { column[i] = zero; });
    }
  }

  KOKKOS_FUNCTION void operator()(Mover const& thread, RowsTask const task, double* /*scratch*/) const {
    int const* const starts = indices + task.starts_at;
    for (int i = thread.rank(); i < task.count; i += Mover::count) {
      double* const row = task.front + indices[task.rows_at + i];
      int const* const columns = task.columns + task.offsets[i];
      double const* const values = task.values + task.offsets[i];
      thread.map(
          0, static_cast<int>(task.offsets[i + 1] - task.offsets[i]), [=](int k) { return values[k]; },
          [=](int k, double x) { row[std::int64_t{starts[columns[k]]} * row_alignment] = x; });
    }
  }

  KOKKOS_FUNCTION void operator()(Mover const& thread, PushTask const task, double* /*scratch*/) const {
    int const *const rows = indices + task.rows_at, *const columns = indices + task.columns_at;
    double const* source = task.source;
    for (int c = 0; c < task.count; source += columns[2 * c++]) {
      if (c % Mover::count != thread.rank()) continue;
      double* const target = task.parent + std::int64_t{columns[2 * c + 1]} * row_alignment;
      thread.map(
          0, columns[2 * c], [=](int i) { return source[i]; }, [=](int i, double x) { target[rows[i]] = x; });
    }
  }

  KOKKOS_FUNCTION void operator()(Mover const& thread, PackTask task, double* /*scratch*/) const {
    int const *const taken = indices + task.taken_at, *const stair = indices + task.stair_at;
    for (int c = 0; c < task.count; ++c) {
      double const* const column = task.source + c * task.stride;
      auto const append = [&](double*& target, int begin, int end) {
        if (!target) return;
        if (c % Mover::count == thread.rank()) thread.copy(column + begin, target, end - begin);
        target += end - begin;
      };
      int const after = taken[c + 1], in_r = math::min(after, task.rank);
      append(task.factor, 0, in_r);
      append(task.block, in_r, after);
      if (after > taken[c]) append(task.factor, after, stair[c]);
    }
    if (!task.factor || thread.rank() > 0) return;
    thread.map(
        0, task.count, [&](int c) { return taken[c + 1] > taken[c] ? task.taus[c] : 0; },
        [&](int c, double tau) { task.factor_taus[c] = tau; });
  }
};
}  // namespace trowel::detail::qr
