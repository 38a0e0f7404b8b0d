// The one sum that each column of a panel needs: over a team's threads, and then over the panel's slabs.
#pragma once
#include <qr/detail/lanes.hpp>
#include <qr/detail/tasks.hpp>

namespace trowel::detail::qr {
inline constexpr int panel_threads = 8;
using PanelThread = Thread<panel_threads>;

/// A column's dot products with all columns of the panel, below the next free row; and that row, the head.
template <int Width>
class SlabSums {
 public:
  static constexpr int buffer_values = (PanelThread::count + 1) * panel_width;
  static constexpr int scratch_values = 2 * buffer_values;

  KOKKOS_FORCEINLINE_FUNCTION SlabSums(PanelThread const& thread, PanelTask const& task, double* scratch)
      : thread_(thread), task_(task), known_(scratch), coming_(scratch + buffer_values) {}

  KOKKOS_FORCEINLINE_FUNCTION double head(int c) const { return known_[head_at + c]; }

  KOKKOS_FORCEINLINE_FUNCTION double dot(int c) const {
    double terms[PanelThread::count];
    TROWEL_UNROLL
    for (int t = 0; t < PanelThread::count; ++t) terms[t] = known_[t * panel_width + c];
    TROWEL_UNROLL
    for (int t = PanelThread::count - 1; t > 0; --t) terms[(t - 1) / 2] += terms[t];
    return terms[0];
  }

  /// One thread of the team calls this before add_up().
  KOKKOS_FORCEINLINE_FUNCTION void set_head(Strip<Width> const& head) const {
    head.store(thread_.lane(), coming_ + head_at);
  }

  /// Waits for the team. The buffers alternate, since one thread may write while another still reads.
  KOKKOS_FORCEINLINE_FUNCTION void add_up(Strip<Width> const& dots) {
    dots.store(thread_.lane(), coming_ + thread_.rank() * panel_width);
    thread_.wait_for_team();
    double* const filled = coming_;
    coming_ = known_;
    known_ = filled;
  }

  /// Posts the team's sums for column `j`, and the first slab's head.
  KOKKOS_FORCEINLINE_FUNCTION void post(int j) const {
    int const lane = thread_.lane();
    auto const send = [&](int box, Strip<Width> const& values) {
      values.for_each(lane, [&](int c, double value) {
        Word bits = 0;
        memcpy(&bits, &value, sizeof(bits));
        Word volatile* const words = mailbox(j, box) + c;
        words[0] = stamp(j) | (bits & low_half);
        words[panel_width] = stamp(j) | bits >> 32;
      });
    };
    if (thread_.rank() == 0) send(task_.slab, Strip<Width>::of(lane, [&](int c) { return dot(c); }));
    if (thread_.rank() == PanelThread::count - 1 && task_.slab == 0)
      send(task_.slabs, Strip<Width>::load(lane, known_ + head_at));
  }

  /// Waits until all slabs have posted for column `j`, and makes their total the team's sums.
  KOKKOS_FORCEINLINE_FUNCTION void collect(int j) {
    constexpr int in_flight = on_gpu ? 4 : 1;
    auto const total = [&](int c) {
      double sum = 0;
      for (int first = thread_.rank(); first <= task_.slabs; first += in_flight * PanelThread::count) {
        Word low[in_flight], high[in_flight];
        for (Word stale = 1; stale != 0;) {
          stale = 0;
          TROWEL_UNROLL
          for (int n = 0; n < in_flight; ++n) {
            int const box = first + n * PanelThread::count;
            low[n] = box <= task_.slabs ? mailbox(j, box)[c] : stamp(j);
            high[n] = box <= task_.slabs ? mailbox(j, box)[panel_width + c] : stamp(j);
          }
          TROWEL_UNROLL
          for (int n = 0; n < in_flight; ++n) stale |= ((low[n] ^ stamp(j)) | (high[n] ^ stamp(j))) >> 32;
        }
        TROWEL_UNROLL
        for (int n = 0; n < in_flight; ++n) {
          Word const bits = high[n] << 32 | (low[n] & low_half);
          double value = 0;
          memcpy(&value, &bits, sizeof(value));
          if (first + n * PanelThread::count == task_.slabs) {
            coming_[head_at + c] = value;
          } else {
            sum += value;
          }
        }
      }
      return sum;
    };
    add_up(Strip<Width>::of(thread_.lane(), total));
  }

 private:
  /// Half a value, under the stamp of its column. A word is written whole, so mail needs no fence or flag.
  using Word = std::uint64_t;
  static constexpr Word low_half = 0xffffffffU;
  static constexpr int head_at = PanelThread::count * panel_width;

  KOKKOS_FORCEINLINE_FUNCTION Word stamp(int j) const {
    return static_cast<Word>(task_.first_column + j + 1) << 32;
  }

  /// A slab is never more than one column ahead of another, so two sets of boxes are enough.
  KOKKOS_FORCEINLINE_FUNCTION Word volatile* mailbox(int j, int box) const {
    return reinterpret_cast<Word volatile*>(task_.mail) + (2 * box + j % 2) * 2 * panel_width;
  }

  PanelThread const& thread_;
  PanelTask const& task_;
  double *known_, *coming_;
};
}  // namespace trowel::detail::qr
