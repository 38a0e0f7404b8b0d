// The functions of <cmath> for any scalar, on the host and the device. Generic code calls them qualified:
// with g++ an unqualified abs(-0.5) is 0. A class type brings its own overloads, found through its namespace.
#pragma once
#include <Kokkos_Macros.hpp>

#include <cmath>
#include <type_traits>

namespace trowel::detail {
template <class... T>
inline constexpr bool are_arithmetic = (std::is_arithmetic_v<T> && ...);

/// The type that <cmath> computes in: integers count as double.
template <class... T>
using Floating = std::common_type_t<std::conditional_t<std::is_integral_v<T>, double, T>...>;

template <class A, class B>
struct Comparable {
  using type = std::common_type_t<A, B>;
  static_assert(!std::is_unsigned_v<type> || (std::is_unsigned_v<A> && std::is_unsigned_v<B>),
                "trowel::math: a negative number would compare as a large unsigned one; convert an argument");
};
}  // namespace trowel::detail

namespace trowel::math {
// Plain arguments are converted first, since only <cmath>'s overloads of one floating type exist on a device.
#define TROWEL_MATH_FUNCTION(name)                            \
  template <class... T>                                       \
  KOKKOS_FORCEINLINE_FUNCTION auto name(T const&... x) {      \
    using std::name;                                          \
    if constexpr (detail::are_arithmetic<T...>) {             \
      return name(static_cast<detail::Floating<T...>>(x)...); \
    } else {                                                  \
      return name(x...);                                      \
    }                                                         \
  }

// clang-format off
TROWEL_MATH_FUNCTION(sqrt)  TROWEL_MATH_FUNCTION(cbrt)  TROWEL_MATH_FUNCTION(pow)    TROWEL_MATH_FUNCTION(hypot)
TROWEL_MATH_FUNCTION(exp)   TROWEL_MATH_FUNCTION(exp2)  TROWEL_MATH_FUNCTION(expm1)  TROWEL_MATH_FUNCTION(fma)
TROWEL_MATH_FUNCTION(log)   TROWEL_MATH_FUNCTION(log2)  TROWEL_MATH_FUNCTION(log10)  TROWEL_MATH_FUNCTION(log1p)
TROWEL_MATH_FUNCTION(sin)   TROWEL_MATH_FUNCTION(cos)   TROWEL_MATH_FUNCTION(tan)    TROWEL_MATH_FUNCTION(atan2)
TROWEL_MATH_FUNCTION(asin)  TROWEL_MATH_FUNCTION(acos)  TROWEL_MATH_FUNCTION(atan)   TROWEL_MATH_FUNCTION(erf)
TROWEL_MATH_FUNCTION(sinh)  TROWEL_MATH_FUNCTION(cosh)  TROWEL_MATH_FUNCTION(tanh)   TROWEL_MATH_FUNCTION(erfc)
TROWEL_MATH_FUNCTION(asinh) TROWEL_MATH_FUNCTION(acosh) TROWEL_MATH_FUNCTION(atanh)  TROWEL_MATH_FUNCTION(fmod)
TROWEL_MATH_FUNCTION(floor) TROWEL_MATH_FUNCTION(ceil)  TROWEL_MATH_FUNCTION(round)  TROWEL_MATH_FUNCTION(trunc)
TROWEL_MATH_FUNCTION(isnan) TROWEL_MATH_FUNCTION(isinf) TROWEL_MATH_FUNCTION(isfinite)
TROWEL_MATH_FUNCTION(fabs)  TROWEL_MATH_FUNCTION(fmin)  TROWEL_MATH_FUNCTION(fmax)   TROWEL_MATH_FUNCTION(copysign)
TROWEL_MATH_FUNCTION(tgamma) TROWEL_MATH_FUNCTION(lgamma) TROWEL_MATH_FUNCTION(signbit)
#undef TROWEL_MATH_FUNCTION

/// The standard overload for three arguments does not exist on a device.
template <class X, class Y, class Z>
KOKKOS_FORCEINLINE_FUNCTION auto hypot(X const& x, Y const& y, Z const& z) {
  return math::hypot(math::hypot(x, y), z);
}
// clang-format on

/// Keeps an integer's type.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION auto abs(T const& x) {
  using std::abs;
  if constexpr (std::is_unsigned_v<T>) {
    return x;
  } else {
    return abs(x);
  }
}

/// `a`, unless `b` is smaller: the first wins a tie. Returns by value, in the common type.
template <class A, class B>
KOKKOS_FORCEINLINE_FUNCTION constexpr std::common_type_t<A, B> min(A const& a, B const& b) {
  using Common = typename detail::Comparable<A, B>::type;
  return Common(b) < Common(a) ? Common(b) : Common(a);
}

/// `a`, unless `b` is larger: the first wins a tie. Returns by value, in the common type.
template <class A, class B>
KOKKOS_FORCEINLINE_FUNCTION constexpr std::common_type_t<A, B> max(A const& a, B const& b) {
  using Common = typename detail::Comparable<A, B>::type;
  return Common(a) < Common(b) ? Common(b) : Common(a);
}

template <class T, class Low, class High>
KOKKOS_FORCEINLINE_FUNCTION constexpr auto clamp(T const& x, Low const& low, High const& high) {
  return math::min(math::max(x, low), high);
}
}  // namespace trowel::math
