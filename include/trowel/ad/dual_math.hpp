// The functions of <cmath> for a Dual. Generic code reaches them through trowel::math.
//
// A derivative that is zero in the arguments is zero in the result, even where the slope is infinite. The
// slopes are written so that no intermediate overflows or cancels where the slope itself is finite.
#pragma once
#include <trowel/ad/dual.hpp>

namespace trowel::ad {
/// f(x), from the `value` of f and its `slope` at `x.value()`: how to give a function of one's own a
/// derivative.
template <class T, int N>
KOKKOS_FORCEINLINE_FUNCTION Dual<T, N> chain(Dual<T, N> const& x,
                                             typename Dual<T, N>::value_type const& value,
                                             typename Dual<T, N>::value_type const& slope) {
  Dual<T, N> result = value;
  if (detail::is_finite(slope)) {
    for (int i = 0; i < N; ++i) result.derivative(i) = slope * x.derivative(i);
  } else {
    for (int i = 0; i < N; ++i) result.derivative(i) = detail::times_seed(slope, x.derivative(i));
  }
  return result;
}

namespace detail {
/// f(x, y), from its value and its two slopes.
template <class D, class T = typename D::value_type>
KOKKOS_FORCEINLINE_FUNCTION D chain_both(D const& x, D const& y, T const& value, T const& by_x,
                                         T const& by_y) {
  D result = chain(x, 0, by_x) + chain(y, 0, by_y);
  result.value() = value;
  return result;
}

inline constexpr double pi = 3.14159265358979323846, ln_2 = 0.693147180559945309417,
                        log2_e = 1.44269504088896340736, log10_e = 0.434294481903251827651,
                        two_over_root_pi = 1.12837916709551257390;

/// Above this a number is far from subnormal, and has all its digits.
template <class T>
inline constexpr Real<T> tiny = static_cast<Real<T>>(std::is_same_v<Real<T>, float> ? 1e-30 : 1e-290);

/// 1 / (1 + x²)
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T atan_slope(T const& x) {
  if (math::abs(value_of(x)) <= 1) return 1 / (1 + x * x);
  T const inverse = 1 / x, square = inverse * inverse;
  return square / (1 + square);
}

/// 1 / cosh² x. As 1 - tanh² x it would lose all its digits by x = 19.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T tanh_slope(T const& x) {
  T const decay = math::exp(-math::abs(x)), sech = 2 * decay / (1 + decay * decay);
  return sech * sech;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T erf_slope(T const& x) {
  if (math::abs(value_of(x)) > 128) return 0;
  return Real<T>(two_over_root_pi) * math::exp(-x * x);
}

/// Γ'(x) / Γ(x): by reflection and recurrence to x ≥ 12, and there by the asymptotic series.
template <class T>
KOKKOS_FUNCTION T digamma(T x) {
  T sum = 0;
  if (x < 0) {
    T const angle = Real<T>(pi) * (x - math::round(x));
    sum = -Real<T>(pi) * math::cos(angle) / math::sin(angle);
    x = 1 - x;
  }
  for (; x < 12; x += 1) sum -= 1 / x;
  T const inverse = 1 / x;
  double const bernoulli_over_order[] = {1.0 / 12,  -691.0 / 32760, 1.0 / 132, -1.0 / 240,
                                         1.0 / 252, -1.0 / 120,     1.0 / 12};
  T series = 0;
  for (double const coefficient : bernoulli_over_order)
    series = (series + Real<T>(coefficient)) * inverse * inverse;
  return sum + math::log(x) - inverse / 2 - series;
}

/// The slope in x of `power`, which is x to the y.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T pow_slope(T const& x, T const& y, T const& power) {
  // Dividing saves a second pow, where the power has kept its digits.
  if (x != 0 && math::abs(value_of(power)) > tiny<T> && is_finite(power))
    return math::abs(value_of(y)) < 1 ? y * power / x : y * (power / x);
  return is_zero(y) ? T(0) : y * math::pow(x, y - 1);
}
}  // namespace detail

// `slope` is written in the argument's value `x` and the function's value `f`.
#define TROWEL_DUAL_FUNCTION(name, slope)                                   \
  template <class T, int N>                                                 \
  KOKKOS_FORCEINLINE_FUNCTION Dual<T, N> name(Dual<T, N> const& argument) { \
    using Real [[maybe_unused]] = detail::Real<T>;                          \
    T const& x = argument.value();                                          \
    T const f = math::name(x);                                              \
    return chain(argument, f, slope);                                       \
  }

// clang-format off
TROWEL_DUAL_FUNCTION(sqrt, Real(0.5) / math::abs(f))  // The root of -0 is -0.
TROWEL_DUAL_FUNCTION(cbrt, 1 / (3 * f * f))
TROWEL_DUAL_FUNCTION(exp, f)
TROWEL_DUAL_FUNCTION(exp2, Real(detail::ln_2) * f)
TROWEL_DUAL_FUNCTION(expm1, math::exp(x))
TROWEL_DUAL_FUNCTION(log, 1 / x)
TROWEL_DUAL_FUNCTION(log2, Real(detail::log2_e) / x)
TROWEL_DUAL_FUNCTION(log10, Real(detail::log10_e) / x)
TROWEL_DUAL_FUNCTION(log1p, 1 / (1 + x))
TROWEL_DUAL_FUNCTION(sin, math::cos(x))
TROWEL_DUAL_FUNCTION(cos, -math::sin(x))
TROWEL_DUAL_FUNCTION(tan, 1 + f * f)
TROWEL_DUAL_FUNCTION(asin, 1 / math::sqrt((1 - x) * (1 + x)))
TROWEL_DUAL_FUNCTION(acos, -1 / math::sqrt((1 - x) * (1 + x)))
TROWEL_DUAL_FUNCTION(atan, detail::atan_slope(x))
TROWEL_DUAL_FUNCTION(sinh, math::cosh(x))
TROWEL_DUAL_FUNCTION(cosh, math::sinh(x))
TROWEL_DUAL_FUNCTION(tanh, detail::tanh_slope(x))
TROWEL_DUAL_FUNCTION(asinh, 1 / math::hypot(x, Real(1)))
TROWEL_DUAL_FUNCTION(acosh, 1 / math::sqrt(x - 1) / math::sqrt(x + 1))
TROWEL_DUAL_FUNCTION(atanh, 1 / ((1 - x) * (1 + x)))
TROWEL_DUAL_FUNCTION(erf, detail::erf_slope(x))
TROWEL_DUAL_FUNCTION(erfc, -detail::erf_slope(x))
TROWEL_DUAL_FUNCTION(tgamma, f * detail::digamma(x))
TROWEL_DUAL_FUNCTION(lgamma, detail::digamma(x))
TROWEL_DUAL_FUNCTION(abs, x < 0 ? -1 : 1)  // At 0, the slope to the right.
TROWEL_DUAL_FUNCTION(fabs, x < 0 ? -1 : 1)
#undef TROWEL_DUAL_FUNCTION

// These look at the value alone. A step function is a constant, at its steps too.
#define TROWEL_DUAL_FUNCTION(Result, name)                       \
  template <class T, int N, class Constant = Dual<T, N>>         \
  KOKKOS_FORCEINLINE_FUNCTION Result name(Dual<T, N> const& x) { \
    return math::name(value_of(x));                              \
  }
TROWEL_DUAL_FUNCTION(Constant, floor)
TROWEL_DUAL_FUNCTION(Constant, ceil)
TROWEL_DUAL_FUNCTION(Constant, round)
TROWEL_DUAL_FUNCTION(Constant, trunc)
TROWEL_DUAL_FUNCTION(bool, isnan)
TROWEL_DUAL_FUNCTION(bool, isinf)
TROWEL_DUAL_FUNCTION(bool, isfinite)
TROWEL_DUAL_FUNCTION(bool, signbit)
#undef TROWEL_DUAL_FUNCTION

/// A negative base is fine, unless the exponent has a seed. The slope in the exponent is 0 at a base of 0.
template <class A, class B, class D = detail::Promoted<A, B>>
KOKKOS_FORCEINLINE_FUNCTION D pow(A const& base, B const& exponent) {
  // clang-format on
  using T = typename D::value_type;
  D const x = base, y = exponent;
  if constexpr (std::is_arithmetic_v<B>) {
    if (exponent == 2) return chain(x, x.value() * x.value(), 2 * x.value());
  }
  T const power = math::pow(x.value(), y.value());
  T const by_x = detail::has_seed(x) ? detail::pow_slope(x.value(), y.value(), power) : T(0);
  if (!detail::has_seed(y) || x == 0) return chain(x, power, by_x);
  return detail::chain_both(x, y, power, by_x, power * math::log(x.value()));
}

/// The slopes at the origin are 0.
template <class A, class B, class D = detail::Promoted<A, B>>
KOKKOS_FORCEINLINE_FUNCTION D hypot(A const& a, B const& b) {
  D const x = a, y = b;
  auto const length = math::hypot(x.value(), y.value());
  if (length == 0) return 0;
  if (value_of(length) > detail::tiny<D>)
    return detail::chain_both(x, y, length, x.value() / length, y.value() / length);
  // A subnormal length has too few digits to divide by.
  auto const large_x = x.value() * detail::Real<D>(0x1p64), large_y = y.value() * detail::Real<D>(0x1p64);
  auto const large_length = math::hypot(large_x, large_y);
  return detail::chain_both(x, y, length, large_x / large_length, large_y / large_length);
}

/// The slopes at the origin are 0.
template <class A, class B, class D = detail::Promoted<A, B>>
KOKKOS_FORCEINLINE_FUNCTION D atan2(A const& a, B const& b) {
  D const y = a, x = b;
  auto const angle = math::atan2(y.value(), x.value()), length = math::hypot(x.value(), y.value());
  if (length == 0 || math::isinf(length)) return angle;
  return detail::chain_both(x, y, angle, -y.value() / length / length, x.value() / length / length);
}

template <class A, class B, class D = detail::Promoted<A, B>>
KOKKOS_FORCEINLINE_FUNCTION D fmod(A const& a, B const& b) {
  using T = typename D::value_type;
  D const x = a, y = b;
  T const rest = math::fmod(x.value(), y.value());
  // From the remainder, since x / y can round up to the next whole number.
  T const multiple = math::round((value_of(x) - value_of(rest)) / value_of(y));
  return detail::chain_both(x, y, rest, T(1), -multiple);
}

template <class A, class B, class C, class D = detail::Promoted<std::common_type_t<A, B>, C>>
KOKKOS_FORCEINLINE_FUNCTION D fma(A const& a, B const& b, C const& c) {
  D const x = a, y = b, z = c;
  D result = x * y + z;
  result.value() = math::fma(x.value(), y.value(), z.value());
  return result;
}

template <class A, class B, class D = detail::Promoted<A, B>>
KOKKOS_FORCEINLINE_FUNCTION D copysign(A const& magnitude, B const& sign) {
  D const x = magnitude;
  return math::signbit(x) == math::signbit(sign) ? x : -x;
}

/// The first wins a tie, and a number wins over a NaN.
template <class A, class B, class D = detail::Promoted<A, B>>
KOKKOS_FORCEINLINE_FUNCTION D fmin(A const& a, B const& b) {
  return math::isnan(a) || (!math::isnan(b) && b < a) ? D(b) : D(a);
}

/// The first wins a tie, and a number wins over a NaN.
template <class A, class B, class D = detail::Promoted<A, B>>
KOKKOS_FORCEINLINE_FUNCTION D fmax(A const& a, B const& b) {
  return math::isnan(a) || (!math::isnan(b) && a < b) ? D(b) : D(a);
}
}  // namespace trowel::ad
