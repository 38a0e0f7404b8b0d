// Numbers into and out of a DualArray, whatever its layout.
#pragma once
#include <trowel/ad/dual_array.hpp>

#include <tuple>
#include <vector>

namespace trowel::ad {
namespace detail {
// Compiled for float and double.
template <class T>
struct Transfer {
  static void copy(Queue const& queue, ArrayInfo const& from, ArrayInfo const& to);
  static void copy_values(Queue const& queue, ArrayInfo const& from, Span<T> const& to);
  static void upload(Queue const& queue, std::vector<T> const& numbers, ArrayInfo const& to);
  static std::vector<T> download(Queue const& queue, ArrayInfo const& from);
};
}  // namespace detail

/// Copies values and derivatives between any two layouts. Constants get derivatives of zero.
/// Enqueues one kernel; neither allocates nor waits.
/// \throws InvalidArgument if the extents differ, `from` has derivatives and `to` has another number, or `to`
/// overlaps `from` or itself
template <class From, class T, int Rank>
void copy(Queue const& queue, DualArray<From, Rank> const& from, DualArray<T, Rank> const& to) {
  static_assert(std::is_same_v<std::remove_const_t<From>, T>,
                "`to` must be writable, in the precision of `from`");
  detail::Transfer<T>::copy(queue, from.info(), to.info());
}

/// Copies the values alone, in row-major order. Enqueues one kernel; neither allocates nor waits.
/// \throws InvalidArgument unless `to` has `from.size()` entries
template <class T, int Rank>
void copy_values(Queue const& queue, DualArray<T, Rank> const& from, Span<std::remove_const_t<T>> const& to) {
  detail::Transfer<std::remove_const_t<T>>::copy_values(queue, from.info(), to);
}

/// The values in place, as an unmanaged strided View: `values(a)(c, q)` is `a.value(c, q)`.
template <class T, int Rank>
auto values(DualArray<T, Rank> const& array) {
  detail::ArrayInfo const info = array.info();
  Kokkos::LayoutStride strided;
  for (int axis = 0; axis < Rank; ++axis) {
    strided.dimension[axis] = info.layout.extents[axis];
    strided.stride[axis] = info.layout.strides[axis];
  }
  using Data = std::tuple_element_t<Rank - 1, std::tuple<T*, T**, T***, T****, T*****, T******>>;
  return Kokkos::View<Data, Kokkos::LayoutStride, MemorySpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>(
      static_cast<T*>(const_cast<void*>(info.values)), strided);
}

/// Sets an array from the host. `numbers` holds the elements in row-major order, each as its derivatives and
/// then its value. Allocates, and waits for `queue`. \throws InvalidArgument if `numbers` has another length
template <class T, int Rank>
void upload(Queue const& queue, std::vector<T> const& numbers, DualArray<T, Rank> const& to) {
  detail::Transfer<T>::upload(queue, numbers, to.info());
}

/// An array's numbers, in the order that `upload` takes. Allocates, and waits for `queue`.
template <class T, int Rank>
std::vector<std::remove_const_t<T>> download(Queue const& queue, DualArray<T, Rank> const& from) {
  return detail::Transfer<std::remove_const_t<T>>::download(queue, from.info());
}
}  // namespace trowel::ad
