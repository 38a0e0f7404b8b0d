// The Householder factorization of a panel, with rank detection.
//
// A team holds its slab by rows, with a lane for each column. Step s makes one pass over the rows: it applies
// the reflector of column s - 1, and takes the dot products of column s with all columns. It reflects the
// earlier columns too, which turns each into its column of Z, up to a factor. So no triangular T is needed.
#pragma once
#include <qr/detail/slab_sums.hpp>
#include <trowel/core/math.hpp>

namespace trowel::detail::qr {
KOKKOS_FORCEINLINE_FUNCTION int count_bits(unsigned bits) {
  bits -= (bits >> 1) & 0x55555555U;
  bits = (bits & 0x33333333U) + ((bits >> 2) & 0x33333333U);
  return static_cast<int>((((bits + (bits >> 4)) & 0x0f0f0f0fU) * 0x01010101U) >> 24);
}

/// What a team knows of the columns that it has reflected.
struct PanelNotes {
  double weights[panel_width];  ///< the factor that each column of Z lacks
  unsigned live;
};

/// One team's work on one slab, of `Width` columns at most.
template <int Width>
class PanelSlab {
 public:
  /// The slab's row `task.first_row` is at `rows`.
  KOKKOS_FORCEINLINE_FUNCTION PanelSlab(PanelThread const& thread, PanelTask const& task, double* rows,
                                        int row_stride, PanelNotes& notes, double* scratch)
      : thread_(thread),
        task_(task),
        sums_(thread, task, scratch),
        notes_(notes),
        rows_(rows),
        row_stride_(row_stride),
        size_(math::min(row_stride, int{Width})) {}

  /// Takes those steps of [begin, end) that the panel has.
  KOKKOS_FORCEINLINE_FUNCTION void take_steps(int begin, int end, unsigned* reports) {
    int const width = task_.width;
    if (begin > width) return;
    unsigned live = begin == 0 ? 0 : notes_.live;
    int row = task_.first_free_row + count_bits(live);
    if (begin == 0) {
      load();
      pass(0, 0, {}, 0, row - 1, row);
    }
    for (int j = math::max(begin - 1, 0); j + 1 < end && j < width && row < task_.stair[width - 1]; ++j) {
      if (task_.slabs > 1) sums_.collect(j);
      if (!reflect(j, row)) continue;
      live |= 1U << j;
      ++row;
    }
    if (end <= width) {
      notes_.live = live;
      return;
    }
    store(live);
    if (task_.slab == 0 && thread_.is_first()) *task_.live = reports[task_.report] = live;
  }

 private:
  using Row = Strip<Width>;
  /// A thread takes so many rows at a time, and always the same ones.
  static constexpr int batch = on_gpu ? row_alignment : 1;

  KOKKOS_FORCEINLINE_FUNCTION double* row_at(int i) const {
    return rows_ + static_cast<std::ptrdiff_t>(i - task_.first_row) * row_stride_;
  }
  KOKKOS_FORCEINLINE_FUNCTION double* in_front(int c) const { return task_.panel + c * task_.stride; }
  KOKKOS_FORCEINLINE_FUNCTION bool holds(int i) const { return i >= task_.first_row && i < task_.end_row; }
  KOKKOS_FORCEINLINE_FUNCTION bool is_mine(int i) const {
    return i / batch % PanelThread::count == thread_.rank();
  }

  /// Calls `visit(c, begin, end)` for each column of each run of rows that a cache holds.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_columns(Visit const& visit) const {
    constexpr int run = on_gpu ? cached_slab_rows : 64;
    for (int begin = task_.first_row; begin < task_.end_row; begin += run) {
      for (int c = thread_.rank(); c < size_; c += PanelThread::count)
        visit(c, begin, math::min(begin + run, task_.end_row));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void load() const {
    for_columns([&](int c, int begin, int end) {
      double const* const column = in_front(math::min(c, task_.width - 1));
      thread_.map(
          begin, end, [=](int i) { return column[i]; }, [&](int i, double x) { row_at(i)[c] = x; });
    });
    thread_.wait_for_team();
  }

  /// Reflects column `j` onto `row` if enough is left of it, and returns whether it did.
  KOKKOS_FORCEINLINE_FUNCTION bool reflect(int j, int row) {
    int const lane = thread_.lane(), next = math::min(j + 1, task_.width - 1);
    double const alpha = sums_.head(j), norm = math::sqrt(alpha * alpha + sums_.dot(j));
    bool const is_live = norm > (j < task_.pivots ? task_.tolerance : negligible_norm);
    double const beta = alpha < 0 ? norm : -norm, pivot = alpha - beta;
    // The reflection is I + weight u uᵀ, where u is the column with `pivot` at its head.
    double const weight = is_live ? 1 / (beta * pivot) : 0;
    Row const factors =
        Row::of(lane, [&](int c) { return c == j ? 0 : weight * (pivot * sums_.head(c) + sums_.dot(c)); });
    if (is_live && holds(row) && is_mine(row)) {
      Row head = Row::of(lane, [&](int c) { return c == j ? beta : sums_.head(c); });
      head.add(pivot, factors);
      head.store(lane, row_at(row), size_);
      if (lane == 0) task_.taus[j] = -pivot / beta;
      thread_.wait_for_lanes();  // The pass loads whole batches, and so this row too.
    }
    if (thread_.is_first()) notes_.weights[j] = weight * pivot;
    pass(j, next, factors, weight * beta, is_live ? row : row - 1, row + is_live);
    return is_live;
  }

  /// Below `row`, adds column `j` times `factors` to the slab, and leaves it times `scale` in the front, as
  /// V. Then measures column `next` below `next_row`.
  KOKKOS_FORCEINLINE_FUNCTION void pass(int j, int next, Row const& factors, double scale, int row,
                                        int next_row) {
    int const lane = thread_.lane(), size = size_, row_stride = row_stride_;
    int const begin = math::max(task_.first_row, row + 1), end = math::min(task_.end_row, task_.stair[next]);
    double* const v = in_front(j);
    bool const stores_v = scale != 0 && lane == 0;
    Row dots{};
    constexpr int cycle = batch * PanelThread::count;
    int first = begin / cycle * cycle + thread_.rank() * batch;
    if (first + batch <= begin) first += cycle;
    for (double* values = row_at(first); first < end; first += cycle, values += cycle * row_stride) {
      Row rows[batch];
      double x[batch];
      TROWEL_UNROLL
      for (int n = 0; n < batch; ++n) {
        rows[n] = Row::load(lane, values + n * row_stride, size);
        x[n] = values[n * row_stride + j];
      }
      thread_.wait_for_lanes();
      TROWEL_UNROLL
      for (int n = 0; n < batch; ++n) {
        if (batch > 1 && first + n < begin) continue;
        rows[n].add(x[n], factors);
        rows[n].store(lane, values + n * row_stride, size);
        if (stores_v) v[first + n] = scale * x[n];
      }
      thread_.wait_for_lanes();
      TROWEL_UNROLL
      for (int n = 0; n < batch; ++n)
        dots.add(first + n > next_row ? values[n * row_stride + next] : 0, rows[n]);
    }
    if (is_mine(next_row)) sums_.set_head(holds(next_row) ? Row::load(lane, row_at(next_row), size) : Row{});
    sums_.add_up(dots);
    if (task_.slabs > 1 && (next > j || row < task_.first_free_row)) sums_.post(next);
  }

  /// Returns R to the front, and writes Z and V with their zeros.
  KOKKOS_FORCEINLINE_FUNCTION void store(unsigned live) const {
    Reflections const result = task_.result;
    for_columns([&](int c, int begin, int end) {
      if (c >= task_.width) return;
      bool const is_live = (live >> c & 1) != 0;
      int const diagonal = task_.first_free_row + count_bits(live & ((1U << c) - 1));
      int const below = math::clamp(is_live ? diagonal + 1 : end, begin, end);
      double *const column = in_front(c), *const z = result.responses + std::int64_t{c} * result.stride;
      auto const in_slab = [&](int i) { return row_at(i)[c]; };
      thread_.map(math::max(begin, task_.first_free_row), math::min(end, diagonal + is_live), in_slab,
                  [=](int i, double x) { column[i] = x; });
      if (task_.is_last) return;
      thread_.wait_for_lanes();
      thread_.map(
          begin, below, [&](int i) { return is_live && i == diagonal ? -task_.taus[c] : 0; },
          [&](int i, double x) {
            z[i] = x;
            row_at(i)[c] = x == 0 ? 0 : 1;
          });
      thread_.map(
          below, end, [=](int i) { return column[i]; },
          [&, weight = is_live ? notes_.weights[c] : 0](int i, double x) {
            z[i] = weight * in_slab(i);
            row_at(i)[c] = x;
          });
    });
    double* const reflectors = result.reflectors + std::int64_t{task_.first_row} * result.row_stride;
    if (task_.is_last || rows_ == reflectors) return;
    thread_.wait_for_team();
    for (int i = thread_.rank(); i < task_.end_row - task_.first_row; i += PanelThread::count)
      Row::load(thread_.lane(), rows_ + i * row_stride_)
          .store(thread_.lane(), reflectors + i * result.row_stride);
  }

  PanelThread const& thread_;
  PanelTask const& task_;
  SlabSums<Width> sums_;
  PanelNotes& notes_;
  double* rows_;
  int row_stride_, size_;
};

/// Steps [begin, end) of a slab. A GPU takes them all in one launch. A CPU's slabs take one in each, since
/// threads that spin for mail would starve the others when cores are short.
struct PanelWork {
  static constexpr char const* label = "trowel::qr::factorize_panels";
  static constexpr int threads = panel_threads, cached_stride = panel_width + 1;
  static constexpr int notes_at = SlabSums<panel_width>::scratch_values, task_at = notes_at + panel_width + 2;
  static constexpr int cache_at = task_at + sizeof(PanelTask) / sizeof(double);
  static constexpr int scratch_values = cache_at + (on_gpu ? cached_slab_rows * cached_stride : 0);
  unsigned* reports;
  int begin = 0, end = panel_width + 1;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(PanelThread const& thread, PanelTask const& listed,
                                              double* scratch) const {
    // A copy in scratch cannot alias the front, and is read at every step.
    auto* const copy = reinterpret_cast<PanelTask*>(scratch + task_at);
    if (on_gpu && thread.rank() == 0)
      thread.copy(reinterpret_cast<double const*>(&listed), scratch + task_at, cache_at - task_at);
    thread.wait_for_team();
    PanelTask const& task = on_gpu ? *copy : listed;
    auto& notes = *reinterpret_cast<PanelNotes*>(on_gpu || task.slabs == 1 ? scratch + notes_at : task.notes);
    int const row_stride = task.result.row_stride;
    double* const rows = task.result.reflectors + std::int64_t{task.first_row} * row_stride;
    if (on_gpu && task.end_row - task.first_row <= cached_slab_rows) {
      PanelSlab<panel_width>(thread, task, scratch + cache_at, cached_stride, notes, scratch)
          .take_steps(begin, end, reports);
    } else if (on_gpu || row_stride >= panel_width) {
      PanelSlab<panel_width>(thread, task, rows, row_stride, notes, scratch).take_steps(begin, end, reports);
    } else if (row_stride == 16) {
      PanelSlab<16>(thread, task, rows, 16, notes, scratch).take_steps(begin, end, reports);
    } else {
      PanelSlab<8>(thread, task, rows, 8, notes, scratch).take_steps(begin, end, reports);
    }
  }
};
}  // namespace trowel::detail::qr
