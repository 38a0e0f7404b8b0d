// The caller's Views, reduced to what compiled code needs.
#pragma once
#include <trowel/core.hpp>
#include <trowel/core/detail/view_owner.hpp>

#include <complex>
#include <cstdint>
#include <type_traits>

namespace trowel::detail::scatter {
enum class ScalarKind : std::uint8_t { int32, int64, float32, float64, byte, other };

/// What a `Combine` may do with a value. Each allows those before it too.
enum class Arithmetic : std::uint8_t { insert, add, compare };

/// A value is `width` scalars of `scalar_bytes` each, which are combined one by one.
struct ValueType {
  ScalarKind kind;
  int scalar_bytes;
  int width = 1;
  Arithmetic allows = Arithmetic::compare;

  std::int64_t bytes() const { return std::int64_t{scalar_bytes} * width; }
};

template <class T>
inline constexpr bool is_complex =
    std::is_same_v<T, Kokkos::complex<float>> || std::is_same_v<T, std::complex<float>> ||
    std::is_same_v<T, Kokkos::complex<double>> || std::is_same_v<T, std::complex<double>>;

template <class T>
constexpr ValueType value_type_of() {
  constexpr int bytes = sizeof(T);
  constexpr Arithmetic of_integer = std::is_signed_v<T> ? Arithmetic::compare : Arithmetic::add;
  if (std::is_integral_v<T> && bytes == 4) return {ScalarKind::int32, 4, 1, of_integer};
  if (std::is_integral_v<T> && bytes == 8) return {ScalarKind::int64, 8, 1, of_integer};
  if (std::is_same_v<T, float>) return {ScalarKind::float32, 4};
  if (std::is_same_v<T, double>) return {ScalarKind::float64, 8};
  if (std::is_same_v<T, Real3>) return {ScalarKind::float64, 8, 3};
  if (is_complex<T>)
    return {bytes == 8 ? ScalarKind::float32 : ScalarKind::float64, bytes / 2, 2, Arithmetic::add};
  // Any other value is copied in the widest words that its alignment allows.
  if (alignof(T) >= 8) return {ScalarKind::int64, 8, bytes / 8, Arithmetic::insert};
  if (alignof(T) == 4) return {ScalarKind::int32, 4, bytes / 4, Arithmetic::insert};
  return {ScalarKind::byte, 1, bytes, Arithmetic::insert};
}

inline constexpr std::size_t workspace_alignment = 64;

/// Where the values of an array lie. Strides count bytes.
struct ArrayLayout {
  char* data;
  std::int64_t stride, column_stride;
};

struct Array {
  ArrayLayout layout;
  std::size_t extent, columns;
  ViewOwner owner;
};

template <class View>
Array array_of(View const& view) {
  constexpr unsigned rank = View::rank;
  static_assert(rank == 1 || rank == 2, "trowel: a scatter takes Views of rank 1 or 2");
  static_assert(is_reachable<View>, "trowel: the queue cannot reach this View's memory");
  using Value = typename View::non_const_value_type;
  constexpr std::int64_t bytes = sizeof(Value);
  ArrayLayout layout{reinterpret_cast<char*>(const_cast<Value*>(view.data())),
                     bytes * static_cast<std::int64_t>(view.stride(0)), bytes};
  if constexpr (rank == 2) layout.column_stride *= static_cast<std::int64_t>(view.stride(1));
  return {layout, view.extent(0), rank == 2 ? view.extent(1) : 1, ViewOwner::of(view)};
}

struct ArrayPair {
  ValueType type;
  Array source, destination;
};

template <class Source, class Destination>
ArrayPair array_pair(ValueType type, Source const& source, Destination const& destination) {
  static_assert(std::is_same_v<typename Source::non_const_value_type, typename Destination::value_type>,
                "trowel: a scatter needs a writable destination with the source's value type");
  return {type, array_of(source), array_of(destination)};
}
}  // namespace trowel::detail::scatter
