#include <trowel/core/detail/footprint.hpp>

#include <algorithm>
#include <numeric>

namespace trowel::detail {
namespace {
/// Decides whether some sum of `stride * i`, each i in [0, extent), lies in an interval.
class StrideSums {
 public:
  void add(ByteAxis const& axis) {
    if (axis.stride == 0) return;
    ByteAxis* place =
        std::find_if(axes_, axes_ + rank_, [&](ByteAxis const& a) { return a.stride >= axis.stride; });
    if (place != axes_ + rank_ && place->stride == axis.stride) {
      place->extent += axis.extent - 1;
    } else {
      ByteAxis carried = axis;
      for (++rank_; place != axes_ + rank_; ++place) std::swap(*place, carried);
    }
  }

  bool reach(std::int64_t low, std::int64_t high) const { return reach(rank_, low, high); }

 private:
  bool reach(int rank, std::int64_t low, std::int64_t high) const {
    if (high < 0) return false;
    if (low <= 0) return true;
    if (rank == 0) return false;
    ByteAxis const& widest = axes_[rank - 1];
    std::int64_t rest = 0, divisor = widest.stride;
    for (int r = 0; r + 1 < rank; ++r) {
      rest += (axes_[r].extent - 1) * axes_[r].stride;
      divisor = std::gcd(divisor, axes_[r].stride);
    }
    if (high / divisor * divisor < low) return false;
    for (std::int64_t i = std::min(widest.extent - 1, high / widest.stride);
         i >= 0 && i * widest.stride + rest >= low; --i) {
      if (reach(rank - 1, low - i * widest.stride, high - i * widest.stride)) return true;
    }
    return false;
  }

  int rank_ = 0;
  ByteAxis axes_[2 * max_view_rank] = {};
};
}  // namespace

Footprint::Footprint(ArrayBytes const& side, ArrayBytes const& source, ArrayBytes const& destination)
    : data(side.data), run_bytes(data ? side.element_bytes : 0) {
  int order[max_view_rank], count = 0;
  for (int r = 0; r < side.rank; ++r) {
    if (side.axes[r].extent == 0) run_bytes = 0;
    if (side.axes[r].extent <= 1) continue;
    int place = count++;
    for (; place > 0 && destination.axes[order[place - 1]].stride > destination.axes[r].stride; --place) {
      order[place] = order[place - 1];
    }
    order[place] = r;
  }
  span_bytes = run_bytes;
  for (int k = 0; k < count && !empty(); ++k) {
    auto const continues = [&](ArrayBytes const& array) {
      ByteAxis const inner = k == 0 ? ByteAxis{1, array.element_bytes} : array.axes[order[k - 1]];
      return array.axes[order[k]].stride == inner.extent * inner.stride;
    };
    ByteAxis const& axis = side.axes[order[k]];
    span_bytes += (axis.extent - 1) * axis.stride;
    if (continues(source) && continues(destination)) {
      (rank == 0 ? run_bytes : axes[rank - 1].extent) *= axis.extent;
    } else {
      axes[rank++] = axis;
    }
  }
}

bool interleaved_overlap(Footprint const& a, Footprint const& b) {
  if (a.empty() || b.empty()) return false;
  // Counted back from its last run, b's strides add to a's: the runs meet if the sum bridges the distance.
  StrideSums sums;
  for (int r = 0; r < a.rank; ++r) sums.add(a.axes[r]);
  for (int r = 0; r < b.rank; ++r) sums.add(b.axes[r]);
  std::int64_t const distance = b.data + (b.span_bytes - b.run_bytes) - a.data;
  return sums.reach(distance - a.run_bytes + 1, distance + b.run_bytes - 1);
}
}  // namespace trowel::detail
