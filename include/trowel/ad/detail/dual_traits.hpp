#pragma once
#include <Kokkos_Macros.hpp>

#include <type_traits>

namespace trowel::ad {
template <class T, int N>
class Dual;

template <class T>
inline constexpr bool is_dual = false;
template <class T, int N>
inline constexpr bool is_dual<Dual<T, N>> = true;

namespace detail {
template <class T>
struct Innermost {
  using type = T;
};
template <class T, int N>
struct Innermost<Dual<T, N>> : Innermost<T> {};

/// `float` or `double`, under any depth of nesting.
template <class T>
using Real = typename Innermost<T>::type;

/// Whether an `S` is a constant to a `Dual<T, N>`: a plain number, `T`, or what `T` is nested on.
template <class S, class T>
inline constexpr bool is_constant = std::is_arithmetic_v<S> || std::is_same_v<S, T>;
template <class S, class T, int N>
inline constexpr bool is_constant<S, Dual<T, N>> = std::is_same_v<S, Dual<T, N>> || is_constant<S, T>;

template <class S, class T>
using IfConstant = std::enable_if_t<is_constant<S, T>, int>;

/// The type of an operation between a Dual and a Dual or a constant. No other pair has one.
template <class A, class B>
using Promoted = std::enable_if_t<is_dual<A> || is_dual<B>, std::common_type_t<A, B>>;

/// A plain number in the precision of `T`; a Dual as it is.
template <class T, class S>
KOKKOS_FORCEINLINE_FUNCTION constexpr auto in_precision_of(S const& constant) {
  if constexpr (std::is_arithmetic_v<S>) {
    return static_cast<Real<T>>(constant);
  } else {
    return constant;
  }
}
}  // namespace detail

/// The plain number in `x`, under any depth of nesting; a plain number itself.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr detail::Real<T> value_of(T const& x) {
  if constexpr (is_dual<T>) {
    return value_of(x.value());
  } else {
    return x;
  }
}
}  // namespace trowel::ad
