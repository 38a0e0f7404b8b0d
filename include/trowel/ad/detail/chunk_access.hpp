// What a lane sees of an array: elements that are small Duals.
#pragma once
#include <trowel/ad/detail/schedule.hpp>
#include <trowel/ad/dual.hpp>
#include <trowel/core/detail/cache_hints.hpp>
#include <trowel/core/detail/vector_hints.hpp>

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
        has_derivatives_(chunk.in_every_array || layout.derivatives != 0) {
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
  std::int64_t first_;   ///< from an element's value to the chunk
  bool has_derivatives_;
  int extents_[Rank];
  std::int64_t strides_[Rank];
};

/// `InMemory` is false for scratch.
template <class T, int Rank, int Width, bool InMemory = true>
class ChunkReader : public ChunkLayout<T const, Rank> {
 public:
  using value_type = Dual<T, Width>;
  using ChunkLayout<T const, Rank>::ChunkLayout;

  template <class... Index>
  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(Index... index) const {
    T const* const element = this->locate(index...);
    value_type x = *element;
    if constexpr (on_gpu || Width == 1) {
      if (this->has_derivatives_) {
        for (int j = 0; j < Width; ++j) x.derivative(j) = element[this->first_ + j];
      }
    } else {
      // A choice of address, unlike a branch, leaves the chunk in vector registers.
      T const* const derivatives = this->has_derivatives_ ? element + this->first_ : zeros;
      for (int j = 0; j < Width; ++j) x.derivative(j) = derivatives[j];
      if constexpr (InMemory) prefetch_after(this->has_derivatives_ ? derivatives : element);
    }
    return x;
  }

 private:
  static constexpr T zeros[Width] = {};

  /// A CPU walks over a row once per chunk, in steps that its own prefetcher does not follow.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_after(T const* numbers) const {
    constexpr std::int64_t elements_ahead = 32, least_bytes = 4096;
    std::int64_t const bytes = elements_ahead * this->strides_[Rank - 1] * std::int64_t{sizeof(T)};
    trowel::detail::prefetch_ahead(numbers, bytes < least_bytes ? least_bytes : bytes);
  }
};

/// Constants, as plain numbers.
template <class T, int Rank>
class PlainReader : public ChunkLayout<T const, Rank> {
 public:
  using value_type = T;
  using ChunkLayout<T const, Rank>::ChunkLayout;

  template <class... Index>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(Index... index) const {
    return *this->locate(index...);
  }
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

  /// The element whose indices times their strides sum to `offset`.
  KOKKOS_FORCEINLINE_FUNCTION Element at_offset(std::int64_t offset) const {
    return {*this, this->values_ + (offset - this->origin_)};
  }

 private:
  template <bool Add>
  KOKKOS_FORCEINLINE_FUNCTION static void put(T& target, T x) {
    target = Add ? target + x : x;
  }

  template <bool Add>
  KOKKOS_FORCEINLINE_FUNCTION void store(T* value, value_type const& x) const {
    T* const derivatives = value + this->first_;
    if (this->has_derivatives_ && first_own_ == 0) {
      for (int j = 0; j < Width; ++j) put<Add>(derivatives[j], x.derivative(j));
    } else if (this->has_derivatives_) {
      if constexpr (on_gpu) {
        for (int j = 1; j < Width; ++j) {
          if (j >= first_own_) put<Add>(derivatives[j], x.derivative(j));
        }
      } else {
        // Stores of single numbers from registers can keep g++ from vectorising the whole kernel.
        T chunk[Width];
        for (int j = 0; j < Width; ++j) chunk[j] = x.derivative(j);
        TROWEL_KEEP_ROLLED
        for (int j = first_own_; j < Width; ++j) put<Add>(derivatives[j], chunk[j]);
      }
    }
    if (has_value_) *value = Add ? *value + x.value() : x.value();
  }

  int first_own_;
  bool has_value_;
};
}  // namespace trowel::ad::detail
