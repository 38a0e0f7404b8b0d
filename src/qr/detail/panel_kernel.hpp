// The Householder factorization of a panel, with rank detection.
//
// Step s reflects column s - 1 and then measures column s: its dot products with all columns of the panel.
// Those with later columns drive the next reflection, and those with earlier ones give T. So one sum over the
// slabs per column is enough. A panel of one slab takes all steps in one launch.
#pragma once
#include <qr/detail/lanes.hpp>
#include <qr/detail/tasks.hpp>
#include <trowel/core/math.hpp>

namespace trowel::detail::qr {
/// A GPU keeps a panel of up to this many rows in scratch.
inline constexpr int cached_panel_rows = on_gpu ? 144 : 0;

KOKKOS_FORCEINLINE_FUNCTION int count_bits(unsigned bits) {
  bits -= (bits >> 1) & 0x55555555U;
  bits = (bits & 0x33333333U) + ((bits >> 2) & 0x33333333U);
  return static_cast<int>((((bits + (bits >> 4)) & 0x0f0f0f0fU) * 0x01010101U) >> 24);
}

/// One team's work on one slab. Each thread looks after whole columns.
class PanelSlab {
 public:
  KOKKOS_FORCEINLINE_FUNCTION PanelSlab(Team const& team, PanelTask const& task, double* scratch)
      : team_(team),
        task_(task),
        dots_(scratch),
        head_(scratch + panel_width),
        values_(task.panel),
        stride_(task.stride),
        triangle_(task.slab == 0 ? task.triangle : nullptr),
        width_(task.width),
        slab_(task.slab),
        slabs_(task.slabs),
        first_row_(static_cast<int>(std::int64_t{task.height} * slab_ / slabs_)),
        end_row_(static_cast<int>(std::int64_t{task.height} * (slab_ + 1) / slabs_)),
        is_last_(task.triangle == nullptr) {}

  KOKKOS_FORCEINLINE_FUNCTION void factorize_whole(unsigned* results) {
    bool const is_cached = end_row_ <= cached_panel_rows;
    if (is_cached) {
      values_ = head_ + panel_width;
      stride_ = end_row_ | 1;
      for_threads(team_, width_, [&](int c) { copy_lanes(team_, in_front(c), column(c), end_row_); });
      barrier(team_);
    }
    for (int j = 0; j < width_; ++j) {
      measure(j, dots_, 1, head_);
      barrier(team_);
      reflect(j);
    }
    finish(results);
    if (is_cached)
      for_threads(team_, width_, [&](int c) { copy_lanes(team_, column(c), in_front(c), end_row_); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void take_step(int step, unsigned* results) {
    if (step > width_) return;
    // Steps alternate between two buffers, since a slab may write while another still reads.
    auto const buffer = [&](int s) { return task_.sums + (s % 2) * (slabs_ + 1) * panel_width; };
    if (step > 0) {
      live_ = step > 1 ? task_.masks[step - 1] : 0;
      double const* const head = buffer(step - 1);
      for_threads(team_, width_, [&](int c) {
        if (is_last_ && c < step - 1) return;
        double const* const parts = head + panel_width + c * slabs_;
        double const first = head[c], sum = sum_lanes(team_, 0, slabs_, [=](int s) { return parts[s]; });
        on_one_lane(team_, [&] {
          dots_[c] = sum;
          head_[c] = first;
        });
      });
      barrier(team_);
      reflect(step - 1);
      if (slab_ == 0) Kokkos::single(Kokkos::PerTeam(team_), [&] { task_.masks[step] = live_; });
    }
    if (step < width_) {
      measure(step, buffer(step) + panel_width + slab_, slabs_, buffer(step));
    } else {
      finish(results);
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION double* column(int c) const { return values_ + c * stride_; }
  KOKKOS_FORCEINLINE_FUNCTION double* in_front(int c) const { return task_.panel + c * task_.stride; }

  /// The dot products below the next free row, and that row itself as `head`.
  KOKKOS_FORCEINLINE_FUNCTION void measure(int j, double* dots, int dots_stride, double* head) const {
    int const row = count_bits(live_);
    int const begin = math::max(first_row_, row + 1), end = math::min(end_row_, task_.stair[j]);
    double const* const x = column(j);
    for_threads(team_, width_, [&](int c) {
      if (is_last_ && c < j) return;
      double const* const y = column(c);
      double const first = slab_ == 0 && row < end_row_ ? y[row] : 0;
      double const sum = sum_lanes(team_, begin, end, [=](int i) { return x[i] * y[i]; });
      on_one_lane(team_, [&] {
        dots[c * dots_stride] = sum;
        if (slab_ == 0) head[c] = first;
      });
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void reflect(int j) {
    int const row = count_bits(live_);
    int const begin = math::max(first_row_, row + 1), end = math::min(end_row_, task_.stair[j]);
    double const alpha = head_[j], norm = math::sqrt(alpha * alpha + dots_[j]);
    bool const is_live = norm > (j < task_.pivots ? task_.tolerance : negligible_norm);
    double const beta = !is_live ? 0 : alpha < 0 ? norm : -norm;
    double const tau = is_live ? (beta - alpha) / beta : 0, scale = is_live ? 1 / (alpha - beta) : 0;
    double* const x = column(j);
    double const *const head = head_, *const dots = dots_;
    auto const product_with = [=](int c) { return head[c] + scale * dots[c]; };

    for_threads(team_, width_, [&](int c) {
      if (c > j && is_live) {
        double* const y = column(c);
        double const step = tau * product_with(c), factor = step * scale;
        set_lanes(team_, y, begin, end, [=](int i) { return y[i] - factor * x[i]; });
        if (slab_ == 0) on_one_lane(team_, [&] { y[row] = head[c] - step; });
      } else if (c < j && triangle_) {
        double* const t = triangle_ + c * panel_width;
        double const sum = sum_lanes(team_, c, j, [=](int k) { return t[k] * product_with(k); });
        on_one_lane(team_, [&] { t[j] = -tau * sum; });
      } else if (c == j && triangle_) {
        set_lanes(team_, triangle_ + j * panel_width, 0, j + 1, [=](int k) { return k == j ? tau : 0; });
      }
    });
    barrier(team_);
    // No barrier follows: until the next one, only this thread reads the column.
    if (j % team_.team_size() == team_.team_rank()) {
      set_lanes(team_, x, begin, end, [=](int i) { return scale * x[i]; });
      on_one_lane(team_, [&] {
        if (slab_ != 0) return;
        task_.taus[j] = tau;
        if (row < end) x[row] = beta;
      });
    }
    if (is_live) live_ |= 1U << j;
  }

  /// Writes Vᵀ with its zeros and ones, and reports which columns took a row.
  KOKKOS_FORCEINLINE_FUNCTION void finish(unsigned* results) const {
    barrier(team_);
    unsigned const live = live_;
    if (slab_ == 0)
      Kokkos::single(Kokkos::PerTeam(team_), [&] { task_.masks[0] = results[task_.result] = live; });
    if (is_last_) return;
    double* const reflectors = task_.reflectors;
    std::int64_t const stride = stride_;
    for_threads(team_, end_row_ - first_row_, [&](int local_row) {
      int const i = first_row_ + local_row;
      double const* const row = values_ + i;
      double* const target = reflectors + std::int64_t{i} * panel_width;
      if (i >= panel_width)
        return set_lanes(team_, target, 0, panel_width, [=](int c) { return row[c * stride]; });
      set_lanes(team_, target, 0, panel_width, [=](int c) {
        int const diagonal = count_bits(live & ((1U << c) - 1));
        return (live >> c & 1) == 0 || i < diagonal ? 0 : i == diagonal ? 1 : row[c * stride];
      });
    });
  }

  Team const& team_;
  PanelTask const& task_;
  double *dots_, *head_, *values_;
  std::int64_t stride_;
  double* triangle_;  ///< only in the first slab
  int width_, slab_, slabs_, first_row_, end_row_;
  bool is_last_;
  unsigned live_ = 0;
};

struct WholePanelWork {
  static constexpr char const* label = "trowel::qr::factorize_panels";
  static constexpr int threads = panel_width;
  static constexpr int scratch_values = (2 + cached_panel_rows + 1) * panel_width;
  unsigned* results;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team, PanelTask const& task,
                                              double* scratch) const {
    PanelSlab(team, task, scratch).factorize_whole(results);
  }
};

/// A CPU thread gets the same slab in each step, and finds it in its cache.
struct PanelStepKernel {
  static constexpr char const* label = "trowel::qr::factorize_column";
  static constexpr std::size_t scratch_bytes = 2 * sizeof(double) * panel_width;
  PanelTask const* tasks;
  unsigned* results;
  int step;

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    PanelSlab(team, tasks[team.league_rank()], team_scratch<double>(team, scratch_bytes))
        .take_step(step, results);
  }
};
}  // namespace trowel::detail::qr
