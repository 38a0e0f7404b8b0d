#pragma once
#include <trowel/ad/detail/dual_traits.hpp>
#include <trowel/core/detail/kokkos_compat.hpp>
#include <trowel/core/math.hpp>

namespace trowel::ad {
namespace detail {
template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr bool is_zero(T const& x);

template <class T, int N>
KOKKOS_FORCEINLINE_FUNCTION constexpr bool has_seed(Dual<T, N> const& x) {
  bool found = false;
  for (int i = 0; i < N; ++i) found |= !is_zero(x.derivative(i));
  return found;
}

/// Whether the value and all derivatives are zero.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr bool is_zero(T const& x) {
  if constexpr (is_dual<T>) {
    return is_zero(x.value()) && !has_seed(x);
  } else {
    return x == 0;
  }
}

/// Whether the value and all derivatives are finite.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(T const& x) {
  if constexpr (is_dual<T>) {
    bool finite = is_finite(x.value());
    for (int i = 0; i < T::size; ++i) finite &= is_finite(x.derivative(i));
    return finite;
  } else {
    return math::isfinite(x);
  }
}

/// `slope * seed`, where a zero in the seed wins over an infinite or undefined slope.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T times_seed(T const& slope, T const& seed) {
  if constexpr (is_dual<T>) {
    T product = times_seed(slope.value(), seed.value());
    for (int i = 0; i < T::size; ++i) {
      product.derivative(i) =
          times_seed(slope.value(), seed.derivative(i)) + times_seed(slope.derivative(i), seed.value());
    }
    return product;
  } else {
    return (seed == 0 ? T(0) : slope) * seed;
  }
}
}  // namespace detail

/// A value and its `N` first derivatives: forward-mode automatic differentiation, on the host and the device.
///
/// `T` is `float`, `double`, or another Dual for higher derivatives. A Dual is trivially copyable, and every
/// operation returns one by value. Plain numbers mix with it as constants, in its precision. Comparisons look
/// at the values alone.
template <class T, int N>
class Dual {
  static_assert(std::is_floating_point_v<T> || is_dual<T>, "a Dual holds float, double or another Dual");
  static_assert(N >= 0, "a Dual cannot have a negative number of derivatives");

 public:
  using value_type = T;
  static constexpr int size = N;

  /// Zero.
  KOKKOS_FORCEINLINE_FUNCTION constexpr Dual() noexcept {
  }  // Defaulted, it crashes GCC 12 in a member initialiser.

  /// A constant: its derivatives are zero.
  template <class S, detail::IfConstant<S, T> = 0>
  KOKKOS_FORCEINLINE_FUNCTION constexpr Dual(S const& constant) : value_(static_cast<T>(constant)) {}

  /// From another precision.
  template <class U, std::enable_if_t<!std::is_same_v<detail::Real<U>, detail::Real<T>>, int> = 0>
  KOKKOS_FUNCTION constexpr explicit Dual(Dual<U, N> const& other) : value_(static_cast<T>(other.value())) {
    for (int i = 0; i < N; ++i) derivatives_[i] = static_cast<T>(other.derivative(i));
  }

  /// The independent variable number `index`, in [0, N): that derivative is 1 and the others are 0.
  /// The index is checked where Kokkos checks bounds.
  KOKKOS_FORCEINLINE_FUNCTION static constexpr Dual variable(T const& value, int index) {
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
    if (index < 0 || index >= N) Kokkos::abort("trowel::Dual::variable: the index is outside [0, N)");
#endif
    Dual x = value;
    // A store at a run-time index would move the derivatives out of a GPU's registers.
    for (int i = 0; i < N; ++i) x.derivatives_[i] = i == index ? 1 : 0;
    return x;
  }

  KOKKOS_FORCEINLINE_FUNCTION constexpr T const& value() const { return value_; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr T& value() { return value_; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr T const& derivative(int index) const { return derivatives_[index]; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr T& derivative(int index) { return derivatives_[index]; }

  KOKKOS_FORCEINLINE_FUNCTION friend constexpr Dual operator+(Dual const& a) { return a; }
  KOKKOS_FORCEINLINE_FUNCTION friend constexpr Dual operator-(Dual const& a) {
    Dual negative = -a.value_;
    for (int i = 0; i < N; ++i) negative.derivatives_[i] = -a.derivatives_[i];
    return negative;
  }

  KOKKOS_FORCEINLINE_FUNCTION friend constexpr Dual operator+(Dual const& a, Dual const& b) {
    Dual sum = a.value_ + b.value_;
    for (int i = 0; i < N; ++i) sum.derivatives_[i] = a.derivatives_[i] + b.derivatives_[i];
    return sum;
  }
  KOKKOS_FORCEINLINE_FUNCTION friend constexpr Dual operator-(Dual const& a, Dual const& b) {
    Dual difference = a.value_ - b.value_;
    for (int i = 0; i < N; ++i) difference.derivatives_[i] = a.derivatives_[i] - b.derivatives_[i];
    return difference;
  }
  KOKKOS_FORCEINLINE_FUNCTION friend constexpr Dual operator*(Dual const& a, Dual const& b) {
    Dual product = a.value_ * b.value_;
    for (int i = 0; i < N; ++i)
      product.derivatives_[i] = a.derivatives_[i] * b.value_ + a.value_ * b.derivatives_[i];
    return product;
  }
  KOKKOS_FORCEINLINE_FUNCTION friend Dual operator/(Dual const& a, Dual const& b) {
    Dual quotient = a.value_ / b.value_;
    if (detail::is_finite(quotient.value_)) {
      for (int i = 0; i < N; ++i)
        quotient.derivatives_[i] = a.derivatives_[i] - quotient.value_ * b.derivatives_[i];
    } else {
      for (int i = 0; i < N; ++i)
        quotient.derivatives_[i] = a.derivatives_[i] - detail::times_seed(quotient.value_, b.derivatives_[i]);
    }
    quotient.divide_derivatives(b.value_);
    return quotient;
  }

  template <class S, detail::IfConstant<S, T> = 0>
  KOKKOS_FORCEINLINE_FUNCTION friend constexpr Dual operator+(Dual a, S const& b) {
    a.value_ += detail::in_precision_of<T>(b);
    return a;
  }
  template <class S, detail::IfConstant<S, T> = 0>
  KOKKOS_FORCEINLINE_FUNCTION friend constexpr Dual operator-(Dual a, S const& b) {
    a.value_ -= detail::in_precision_of<T>(b);
    return a;
  }
  template <class S, detail::IfConstant<S, T> = 0>
  KOKKOS_FORCEINLINE_FUNCTION friend constexpr Dual operator*(Dual const& a, S const& b) {
    auto const factor = detail::in_precision_of<T>(b);
    Dual product = a.value_ * factor;
    for (int i = 0; i < N; ++i) product.derivatives_[i] = a.derivatives_[i] * factor;
    return product;
  }
  template <class S, detail::IfConstant<S, T> = 0>
  KOKKOS_FORCEINLINE_FUNCTION friend Dual operator/(Dual a, S const& b) {
    auto const divisor = detail::in_precision_of<T>(b);
    a.value_ /= divisor;
    a.divide_derivatives(divisor);
    return a;
  }

  template <class S, detail::IfConstant<S, T> = 0>
  KOKKOS_FORCEINLINE_FUNCTION friend constexpr Dual operator+(S const& a, Dual const& b) {
    return b + a;
  }
  template <class S, detail::IfConstant<S, T> = 0>
  KOKKOS_FORCEINLINE_FUNCTION friend constexpr Dual operator-(S const& a, Dual const& b) {
    return -b + a;
  }
  template <class S, detail::IfConstant<S, T> = 0>
  KOKKOS_FORCEINLINE_FUNCTION friend constexpr Dual operator*(S const& a, Dual const& b) {
    return b * a;
  }
  template <class S, detail::IfConstant<S, T> = 0>
  KOKKOS_FORCEINLINE_FUNCTION friend Dual operator/(S const& a, Dual const& b) {
    return Dual(a) / b;
  }

  // The result is complete before it is stored, so `b` may be this Dual or a part of it.
  template <class S, detail::IfConstant<S, Dual> = 0>
  KOKKOS_FORCEINLINE_FUNCTION constexpr Dual& operator+=(S const& b) {
    return *this = *this + b;
  }
  template <class S, detail::IfConstant<S, Dual> = 0>
  KOKKOS_FORCEINLINE_FUNCTION constexpr Dual& operator-=(S const& b) {
    return *this = *this - b;
  }
  template <class S, detail::IfConstant<S, Dual> = 0>
  KOKKOS_FORCEINLINE_FUNCTION constexpr Dual& operator*=(S const& b) {
    return *this = *this * b;
  }
  template <class S, detail::IfConstant<S, Dual> = 0>
  KOKKOS_FORCEINLINE_FUNCTION Dual& operator/=(S const& b) {
    return *this = *this / b;
  }

#if TROWEL_VOLATILE_JOIN
  // For Kokkos's reductions. As templates they leave the class trivially copyable.
  template <class = void>
  KOKKOS_FUNCTION Dual(Dual const volatile& other) : value_(other.value_) {
    for (int i = 0; i < N; ++i) derivatives_[i] = T(other.derivatives_[i]);
  }
  template <class = void>
  KOKKOS_FUNCTION void operator=(Dual const volatile& other) volatile {
    value_ = other.value_;
    for (int i = 0; i < N; ++i) derivatives_[i] = other.derivatives_[i];
  }
  template <class S, std::enable_if_t<std::is_same_v<S, Dual>, int> = 0>
  KOKKOS_FUNCTION void operator+=(S const volatile& other) volatile {
    Dual const sum = Dual(*this) + Dual(other);
    *this = sum;
  }
  template <class S, std::enable_if_t<std::is_same_v<S, Dual>, int> = 0>
  KOKKOS_FUNCTION void operator*=(S const volatile& other) volatile {
    Dual const product = Dual(*this) * Dual(other);
    *this = product;
  }
  KOKKOS_FUNCTION friend bool operator<(Dual const volatile& a, Dual const volatile& b) {
    return a.value_ < b.value_;
  }
  KOKKOS_FUNCTION friend bool operator>(Dual const volatile& a, Dual const volatile& b) {
    return a.value_ > b.value_;
  }
#endif

 private:
  template <class S>
  KOKKOS_FORCEINLINE_FUNCTION void divide_derivatives(S const& divisor) {
    S const inverse = 1 / divisor;
    if (detail::is_finite(inverse)) {
      for (int i = 0; i < N; ++i) derivatives_[i] *= inverse;
    } else {
      for (int i = 0; i < N; ++i) derivatives_[i] /= detail::is_zero(derivatives_[i]) ? S(1) : divisor;
    }
  }

  T value_{};  // First: a DualArray that wraps Duals relies on it.
  T derivatives_[N > 0 ? N : 1]{};
};

#define TROWEL_DUAL_COMPARISON(op)                                                 \
  template <class A, class B, class = detail::Promoted<A, B>>                      \
  KOKKOS_FORCEINLINE_FUNCTION constexpr bool operator op(A const& a, B const& b) { \
    return value_of(a) op value_of(b);                                             \
  }
TROWEL_DUAL_COMPARISON(==)
TROWEL_DUAL_COMPARISON(!=)
TROWEL_DUAL_COMPARISON(<)
TROWEL_DUAL_COMPARISON(<=)
TROWEL_DUAL_COMPARISON(>)
TROWEL_DUAL_COMPARISON(>=)
#undef TROWEL_DUAL_COMPARISON
}  // namespace trowel::ad

namespace trowel {
using ad::Dual;  // NOLINT(misc-unused-using-decls): a public name
}
