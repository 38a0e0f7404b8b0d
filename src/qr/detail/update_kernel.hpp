// C += Z (Vᵀ C) with the reflections of one panel. A thread takes a few columns of C through both products,
// so that the second finds them in its cache.
#pragma once
#include <qr/detail/lanes.hpp>
#include <qr/detail/tasks.hpp>
#include <trowel/core/detail/cache_hints.hpp>
#include <trowel/core/math.hpp>

namespace trowel::detail::qr {
/// The sums that fit a thread's registers: so many columns of so many rows.
inline constexpr int tile_columns = on_gpu ? 8 : 6;
inline constexpr int tile_rows = on_gpu || register_lanes == 8 ? panel_width : 2 * register_lanes;

inline constexpr int update_threads = 4;
static_assert(!on_gpu || update_threads * tile_columns == gpu_update_tile);
using Updater = Thread<update_threads>;

/// One thread's work on `count` columns, which are `Columns` at most.
template <int Columns>
class ColumnUpdate {
 public:
  static constexpr int scratch_values = 2 * tile_columns * panel_width;

  KOKKOS_FORCEINLINE_FUNCTION ColumnUpdate(Updater const& thread, UpdateTask const& task, int depth,
                                           int first, int count, double* scratch)
      : thread_(thread),
        task_(task),
        depth_(depth),
        count_(count),
        target_(task.target + first * task.stride),
        shares_(task.products + std::int64_t{first} * task.parts * panel_width),
        product_(scratch),
        staged_(scratch + tile_columns * panel_width) {}

  KOKKOS_FORCEINLINE_FUNCTION void multiply_share() const {
    multiply(shares_ + task_.part * panel_width, task_.parts * panel_width, count_);
  }

  KOKKOS_FORCEINLINE_FUNCTION void update() const {
    task_.parts == 1 ? multiply(product_, panel_width, Columns) : sum_shares();
    thread_.wait_for_lanes();
    int row = 0;
    for (; row + (on_gpu ? 1 : tile_rows) <= task_.height; row += tile_rows) add_responses<tile_rows>(row);
    if constexpr (!on_gpu && tile_rows > row_alignment)
      for (; row < task_.height; row += row_alignment) add_responses<row_alignment>(row);
  }

 private:
  /// Columns beyond `count_` repeat the last, and are not stored.
  KOKKOS_FORCEINLINE_FUNCTION double* column(int c) const {
    return target_ + math::min(c, count_ - 1) * task_.stride;
  }

  /// Adds to each `sums[c]` the `terms` strips of `left`, times `right(k, c)`. On a GPU `right` must be
  /// finite up to a multiple of 16 terms.
  template <int Rows, class Right>
  KOKKOS_FORCEINLINE_FUNCTION void accumulate(Strip<Rows> (&sums)[Columns], double const* left,
                                              std::int64_t stride, int size, int terms,
                                              Right const& right) const {
    constexpr int in_flight = on_gpu ? 16 : 1;
    for (int k = 0; k < terms; k += in_flight) {
      Strip<Rows> strips[in_flight];
      TROWEL_UNROLL
      for (int n = 0; n < in_flight; ++n)
        strips[n] = Strip<Rows>::load(thread_.lane(), left + (k + n) * stride, k + n < terms ? size : 0);
      TROWEL_UNROLL
      for (int n = 0; n < in_flight; ++n) {
        TROWEL_UNROLL
        for (int c = 0; c < Columns; ++c) sums[c].add(right(k + n, c), strips[n]);
      }
    }
  }

  /// Stores `count` columns of Vᵀ C, `step` apart.
  KOKKOS_FORCEINLINE_FUNCTION void multiply(double* product, int step, int count) const {
    int const lane = thread_.lane(), row_stride = task_.reflections.row_stride;
    for (int k = 0; k < depth_; k += tile_rows) {
      double const* const v = task_.reflections.reflectors + k;
      Strip<tile_rows> sums[Columns] = {};
      if constexpr (on_gpu) {
        // All lanes need each value of C, which scratch hands out far faster than global memory.
        for (int row = 0; row < task_.height; row += tile_rows) {
          int const rows = math::min(int{tile_rows}, task_.height - row);
          Strip<tile_rows> strips[Columns];
          TROWEL_UNROLL
          for (int c = 0; c < Columns; ++c) strips[c] = Strip<tile_rows>::load(lane, column(c) + row, rows);
          thread_.wait_for_lanes();
          TROWEL_UNROLL
          for (int c = 0; c < Columns; ++c) strips[c].store(lane, staged_ + c * tile_rows);
          thread_.wait_for_lanes();
          accumulate(sums, v + std::int64_t{row} * row_stride, row_stride, tile_rows, rows,
                     [&](int i, int c) { return staged_[c * tile_rows + i]; });
        }
      } else {
        accumulate(sums, v, row_stride, tile_rows, task_.height, [&](int i, int c) { return column(c)[i]; });
      }
      TROWEL_UNROLL
      for (int c = 0; c < Columns; ++c)
        if (c < count) sums[c].store(lane, product + c * step + k);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void sum_shares() const {
    constexpr int in_flight = on_gpu ? 4 : 1;
    int const lane = thread_.lane(), parts = task_.parts;
    for (int k = 0; k < depth_; k += tile_rows) {
      Strip<tile_rows> sums[Columns] = {};
      for (int part = 0; part < parts; part += in_flight) {
        TROWEL_UNROLL
        for (int n = 0; n < in_flight * Columns; ++n) {
          int const c = n % Columns, p = part + n / Columns;
          double const* const share = shares_ + (math::min(c, count_ - 1) * parts + p) * panel_width + k;
          sums[c].add(1, Strip<tile_rows>::load(lane, share, p < parts ? tile_rows : 0));
        }
      }
      TROWEL_UNROLL
      for (int c = 0; c < Columns; ++c) sums[c].store(lane, product_ + c * panel_width + k);
    }
  }

  template <int Rows>
  KOKKOS_FORCEINLINE_FUNCTION void add_responses(int row) const {
    int const lane = thread_.lane(), rows = task_.height - row;
    Strip<Rows> sums[Columns];
    TROWEL_UNROLL
    for (int c = 0; c < Columns; ++c) {
      sums[c] = Strip<Rows>::load(lane, column(c) + row, rows);
      for (int line = 0; line < Rows; line += row_alignment)
        prefetch_ahead(column(c) + row + line, tile_columns * task_.stride * std::int64_t{sizeof(double)});
    }
    accumulate(sums, task_.reflections.responses + row, task_.reflections.stride, rows, depth_,
               [&](int k, int c) { return product_[c * panel_width + k]; });
    TROWEL_UNROLL
    for (int c = 0; c < Columns; ++c)
      if (c < count_) sums[c].store(lane, column(c) + row, rows);
  }

  Updater const& thread_;
  UpdateTask const& task_;
  int depth_, count_;
  double *target_, *shares_, *product_, *staged_;
};

/// With `IsShare`, the first launch for updates of several parts.
template <bool IsShare>
struct UpdateWork {
  static constexpr char const* label = IsShare ? "trowel::qr::multiply_parts" : "trowel::qr::update";
  static constexpr int threads = update_threads;
  static constexpr int scratch_values = Updater::count * ColumnUpdate<tile_columns>::scratch_values;

  KOKKOS_FUNCTION void operator()(Updater const& thread, UpdateTask const task, double* scratch) const {
    // In a low front only the first few columns are live.
    int depth = panel_width;
    for (unsigned const live = *task.live; depth > 0 && live >> (depth - 1) == 0;) --depth;
    if (depth == 0) return;
    scratch += thread.rank() * ColumnUpdate<tile_columns>::scratch_values;
    for (int first = thread.rank() * tile_columns; first < task.width;
         first += Updater::count * tile_columns) {
      int const count = math::min(int{tile_columns}, task.width - first);
      if (!on_gpu && count <= 2) {
        run(ColumnUpdate<2>(thread, task, depth, first, count, scratch));
      } else {
        run(ColumnUpdate<tile_columns>(thread, task, depth, first, count, scratch));
      }
    }
  }

  template <class Update>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Update const& update) {
    IsShare ? update.multiply_share() : update.update();
  }
};
}  // namespace trowel::detail::qr
