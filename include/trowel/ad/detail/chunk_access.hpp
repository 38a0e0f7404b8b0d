// What a lane sees of an array: elements that are small Duals.
#pragma once
#include <trowel/ad/detail/schedule.hpp>
#include <trowel/ad/dual.hpp>

namespace trowel::ad::detail {
/// One lane's numbers in an array. Distances count scalars.
template <class T, int Rank>
class ChunkLayout {
 public:
  /// `slab_start` is the first of the team's derivatives in this array.
  KOKKOS_FORCEINLINE_FUNCTION ChunkLayout(T* values, Layout const& layout, int slab_start, Chunk const& chunk,
                                          std::int64_t origin = 0)
      : values_(values),
        origin_(origin),
        first_(layout.first_derivative + (slab_start + chunk.first) * layout.derivative_stride),
        step_(chunk.spacing * layout.derivative_stride),
        count_(layout.derivatives == 0 ? 0 : chunk.count) {
    for (int axis = 0; axis < Rank; ++axis) {
      extents_[axis] = layout.extents[axis];
      strides_[axis] = layout.strides[axis];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION int extent(int axis) const { return extents_[axis]; }

 protected:
  template <class... Index>
  KOKKOS_FORCEINLINE_FUNCTION T* locate(Index... index) const {
    static_assert(sizeof...(Index) == Rank, "an array takes as many indices as its rank");
    return values_ + (offset_of(extents_, strides_, index...) - origin_);
  }

  T* values_;
  std::int64_t origin_;  ///< the offset of the first element that `values_` holds
  std::int64_t first_, step_;
  int count_;
  int extents_[Rank];
  std::int64_t strides_[Rank];
};

template <class T, int Rank, int Width>
class ChunkReader : public ChunkLayout<T const, Rank> {
 public:
  using value_type = Dual<T, Width>;
  using ChunkLayout<T const, Rank>::ChunkLayout;
  std::int64_t ahead = 0;

  template <class... Index>
  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(Index... index) const {
    T const* const element = this->locate(index...);
    value_type x = *element;
#if !TROWEL_DEVICE_PASS
    __builtin_prefetch(reinterpret_cast<void const*>(reinterpret_cast<std::uintptr_t>(element) + ahead +
                                                     (this->count_ ? this->first_ * 8 : 0)),
                       0, 2);
#endif
    if constexpr (is_contiguous<Width>) {
      T const* const derivatives = this->count_ == 0 ? zeros : element + this->first_;
      for (int j = 0; j < Width; ++j) x.derivative(j) = derivatives[j];
    } else {
      for (int j = 0; j < Width; ++j)
        x.derivative(j) = j < this->count_ ? element[this->first_ + j * this->step_] : T(0);
    }
    return x;
  }

 private:
  static constexpr T zeros[Width] = {};
};

/// Each number of the array has one lane that writes it.
template <class T, int Rank, int Width>
class ChunkWriter : public ChunkLayout<T, Rank> {
 public:
  using value_type = Dual<T, Width>;

  struct Element {
    ChunkWriter const& writer;
    T* value;

    KOKKOS_FORCEINLINE_FUNCTION void operator=(value_type const& x) const { writer.store<false>(value, x); }
    KOKKOS_FORCEINLINE_FUNCTION void operator+=(value_type const& x) const { writer.store<true>(value, x); }
    KOKKOS_FORCEINLINE_FUNCTION void operator-=(value_type const& x) const { writer.store<true>(value, -x); }
  };

  KOKKOS_FORCEINLINE_FUNCTION ChunkWriter(T* values, Layout const& layout, int slab_start, Chunk const& chunk,
                                          std::int64_t origin = 0)
      : ChunkLayout<T, Rank>(values, layout, slab_start, chunk, origin),
        first_own_(chunk.first_own),
        has_value_(chunk.has_value) {}

  template <class... Index>
  KOKKOS_FORCEINLINE_FUNCTION Element operator()(Index... index) const {
    return {*this, this->locate(index...)};
  }

 private:
  template <bool Add>
  KOKKOS_FORCEINLINE_FUNCTION void store(T* value, value_type const& x) const {
    for (int j = 0; j < Width; ++j) {
      if (j < first_own_ || j >= this->count_) continue;
      T& derivative = value[this->first_ + j * this->step_];
      derivative = Add ? derivative + x.derivative(j) : x.derivative(j);
    }
    if (has_value_) *value = Add ? *value + x.value() : x.value();
  }

  int first_own_;
  bool has_value_;
};
}  // namespace trowel::ad::detail
