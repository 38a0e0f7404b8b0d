#pragma once
#include <trowel/ad/detail/dual_traits.hpp>
#include <trowel/ad/detail/layout.hpp>
#include <trowel/core/memory.hpp>

#include <array>

namespace trowel::ad {
/// Where an element's value lies among its numbers. Sacado keeps it last.
enum class ValueAt { first, last };

/// An array of `Rank` indices whose elements each have a value and a number of derivatives chosen at run
/// time.
///
/// `T` is `float` or `double`, const for an array that is only read. Copies share the numbers, as Views do,
/// and kernels can capture them. An array with no derivatives holds constants. `evaluate` runs generic code
/// on arrays.
template <class T, int Rank>
class DualArray {
  static_assert(std::is_floating_point_v<T>, "a DualArray holds float or double");
  static_assert(Rank >= 1 && Rank <= detail::max_rank, "a DualArray has 1 to 6 indices");

  template <class View, int ViewRank>
  using IfView = std::enable_if_t<Kokkos::is_view<View>::value&& static_cast<int>(View::rank) == ViewRank &&
                                      std::is_convertible_v<typename View::value_type*, T*>,
                                  int>;

 public:
  /// One number for each index: `{cells, points}`.
  class PerIndex {
   public:
    template <class... Integer,
              std::enable_if_t<sizeof...(Integer) == Rank && (std::is_integral_v<Integer> && ...), int> = 0>
    PerIndex(Integer... numbers) : numbers_{static_cast<std::int64_t>(numbers)...} {}

   private:
    friend DualArray;
    std::array<std::int64_t, Rank> numbers_;
  };

  /// An array of no elements.
  KOKKOS_FUNCTION DualArray() { layout_.rank = Rank; }

  /// Allocates, in the layout that the back end evaluates fastest. The numbers are not initialised.
  /// \throws InvalidArgument if an extent or `derivatives` is negative or 2³¹ or more; OutOfMemory
  DualArray(Queue const& queue, std::string const& label, PerIndex const& extents, int derivatives)
      : layout_(detail::preferred(detail::checked_shape(label, Rank, extents.numbers_.data(), derivatives))),
        owned_(allocate<char>(queue, label, detail::bytes_of(label, layout_, sizeof(T)))),
        values_(size() == 0 ? nullptr : reinterpret_cast<T*>(owned_.data()) - layout_.first_derivative) {}

  /// Wraps a View of constants, in any layout. Like all that wrap, it does not keep the memory alive.
  template <class View, IfView<View, Rank> = 0>
  DualArray(View const& constants) : layout_(layout_of(constants, 0)), values_(constants.data()) {}

  /// Wraps a View of `Dual<T, N>`, in any layout.
  template <class View, class Element = typename View::non_const_value_type,
            std::enable_if_t<is_dual<Element>&& static_cast<int>(View::rank) == Rank, int> = 0>
  DualArray(View const& duals)
      : layout_(layout_of(duals, Element::size)), values_(reinterpret_cast<T*>(duals.data())) {
    static_assert(std::is_same_v<typename Element::value_type, std::remove_const_t<T>>,
                  "the Duals hold another type");
    for (int axis = 0; axis < Rank; ++axis)
      layout_.strides[axis] *= static_cast<int>(sizeof(Element) / sizeof(T));
    layout_.first_derivative = 1;
  }

  /// Wraps a View, in any layout, whose last index runs over each element's value and derivatives.
  /// \throws InvalidArgument if the last extent is 0
  template <class View, IfView<View, Rank + 1> = 0>
  DualArray(View const& numbers, ValueAt value_at)
      : layout_(layout_of(numbers, static_cast<std::int64_t>(numbers.extent(Rank)) - 1)) {
    auto const stride = static_cast<std::int64_t>(numbers.stride(Rank));
    layout_.derivative_stride = stride;
    layout_.first_derivative = value_at == ValueAt::first ? stride : -stride * layout_.derivatives;
    if (size() > 0) values_ = numbers.data() - (value_at == ValueAt::first ? 0 : layout_.first_derivative);
  }

  /// Wraps memory that kernels can reach. An element starts at `data` plus each index times its stride. From
  /// there its value is at `value_position`, and its derivative k at `derivative_position + k *
  /// derivative_stride`. \throws InvalidArgument if an extent or `derivatives` is negative or 2³¹ or more
  DualArray(T* data, PerIndex const& extents, int derivatives, PerIndex const& strides,
            std::int64_t value_position, std::int64_t derivative_position, std::int64_t derivative_stride = 1)
      : layout_(detail::checked_shape("", Rank, extents.numbers_.data(), derivatives)) {
    for (int axis = 0; axis < Rank; ++axis) layout_.strides[axis] = strides.numbers_[axis];
    layout_.first_derivative = derivative_position - value_position;
    layout_.derivative_stride = derivative_stride;
    if (size() > 0) values_ = data + value_position;
  }

  /// The same numbers, read-only.
  template <class U, std::enable_if_t<std::is_same_v<U const, T> && !std::is_const_v<U>, int> = 0>
  KOKKOS_FUNCTION DualArray(DualArray<U, Rank> const& other)
      : layout_(other.layout_), owned_(other.owned_), values_(other.values_) {}

  KOKKOS_FUNCTION int extent(int axis) const { return layout_.extents[axis]; }
  KOKKOS_FUNCTION std::int64_t size() const { return layout_.elements(); }
  KOKKOS_FUNCTION int derivative_count() const { return layout_.derivatives; }

  /// Empty for an array that wraps.
  std::string label() const { return owned_.label(); }

  /// In a kernel: `a.value(c, q)`.
  template <class... Index>
  KOKKOS_FORCEINLINE_FUNCTION T& value(Index... index) const {
    static_assert(sizeof...(Index) == Rank, "a DualArray takes as many indices as its rank");
    return values_[detail::offset_of(layout_.extents, layout_.strides, index...)];
  }

  /// An element's derivatives, which `[k]` picks from.
  struct Derivatives {
    T* first;
    std::int64_t stride;

    KOKKOS_FORCEINLINE_FUNCTION T& operator[](int k) const { return first[k * stride]; }
  };

  /// In a kernel: `a.derivatives(c, q)[k]`, for k in [0, derivative_count()).
  template <class... Index>
  KOKKOS_FORCEINLINE_FUNCTION Derivatives derivatives(Index... index) const {
    return {&value(index...) + layout_.first_derivative, layout_.derivative_stride};
  }

  /// For Trowel's own use.
  detail::ArrayInfo info() const { return {values_, layout_, owned_}; }

 private:
  template <class, int>
  friend class DualArray;

  template <class View>
  static detail::Layout layout_of(View const& view, std::int64_t derivatives) {
    static_assert(trowel::detail::is_reachable<View>,
                  "trowel::DualArray: kernels cannot reach this View's memory");
    std::int64_t extents[Rank];
    for (int axis = 0; axis < Rank; ++axis) extents[axis] = static_cast<std::int64_t>(view.extent(axis));
    detail::Layout layout = detail::checked_shape("", Rank, extents, derivatives);
    for (int axis = 0; axis < Rank; ++axis)
      layout.strides[axis] = static_cast<std::int64_t>(view.stride(axis));
    return layout;
  }

  detail::Layout layout_;
  Span<char> owned_;
  T* values_ = nullptr;
};
}  // namespace trowel::ad

namespace trowel {
using ad::DualArray;  // NOLINT(misc-unused-using-decls): a public name
}
