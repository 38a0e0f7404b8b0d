#pragma once
#include <trowel/core/detail/kokkos_compat.hpp>

#include <type_traits>

namespace trowel::fem {
/// N values of any scalar, or N rows of a matrix. Scalars of different types mix in all its operations.
template <class T, int N>
struct Vector {
  T values[N];

  KOKKOS_FORCEINLINE_FUNCTION constexpr T& operator[](int i) { return values[i]; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr T const& operator[](int i) const { return values[i]; }
};

namespace detail {
template <class T>
inline constexpr bool is_vector = false;
template <class T, int N>
inline constexpr bool is_vector<Vector<T, N>> = true;

template <class S>
using IfScalar = std::enable_if_t<!is_vector<S>, int>;
}  // namespace detail

#define TROWEL_ENTRYWISE(entry)                    \
  int i = 0;                                       \
  Vector<std::decay_t<decltype(entry)>, N> result; \
  TROWEL_UNROLL                                    \
  for (i = 0; i < N; ++i) result[i] = entry;       \
  return result

template <class A, class B, int N>
KOKKOS_FORCEINLINE_FUNCTION auto operator+(Vector<A, N> const& a, Vector<B, N> const& b) {
  TROWEL_ENTRYWISE(a[i] + b[i]);
}
template <class A, class B, int N>
KOKKOS_FORCEINLINE_FUNCTION auto operator-(Vector<A, N> const& a, Vector<B, N> const& b) {
  TROWEL_ENTRYWISE(a[i] - b[i]);
}
template <class A, int N>
KOKKOS_FORCEINLINE_FUNCTION auto operator-(Vector<A, N> const& a) {
  TROWEL_ENTRYWISE(-a[i]);
}
template <class S, class A, int N, detail::IfScalar<S> = 0>
KOKKOS_FORCEINLINE_FUNCTION auto operator*(S const& s, Vector<A, N> const& a) {
  TROWEL_ENTRYWISE(s * a[i]);
}
template <class S, class A, int N, detail::IfScalar<S> = 0>
KOKKOS_FORCEINLINE_FUNCTION auto operator*(Vector<A, N> const& a, S const& s) {
  return s * a;
}
template <class S, class A, int N, detail::IfScalar<S> = 0>
KOKKOS_FORCEINLINE_FUNCTION auto operator/(Vector<A, N> const& a, S const& s) {
  TROWEL_ENTRYWISE(a[i] / s);
}
#undef TROWEL_ENTRYWISE

// The scalar is taken by value, since it may be one of the entries.
#define TROWEL_ASSIGN_ENTRYWISE(statement) \
  TROWEL_UNROLL                            \
  for (int i = 0; i < N; ++i) statement;   \
  return a

template <class A, class B, int N>
KOKKOS_FORCEINLINE_FUNCTION Vector<A, N>& operator+=(Vector<A, N>& a, Vector<B, N> const& b) {
  TROWEL_ASSIGN_ENTRYWISE(a[i] += b[i]);
}
template <class A, class B, int N>
KOKKOS_FORCEINLINE_FUNCTION Vector<A, N>& operator-=(Vector<A, N>& a, Vector<B, N> const& b) {
  TROWEL_ASSIGN_ENTRYWISE(a[i] -= b[i]);
}
template <class S, class A, int N, detail::IfScalar<S> = 0>
KOKKOS_FORCEINLINE_FUNCTION Vector<A, N>& operator*=(Vector<A, N>& a, S s) {
  TROWEL_ASSIGN_ENTRYWISE(a[i] *= s);
}
template <class S, class A, int N, detail::IfScalar<S> = 0>
KOKKOS_FORCEINLINE_FUNCTION Vector<A, N>& operator/=(Vector<A, N>& a, S s) {
  TROWEL_ASSIGN_ENTRYWISE(a[i] /= s);
}
#undef TROWEL_ASSIGN_ENTRYWISE

template <class A, class B, int N>
KOKKOS_FORCEINLINE_FUNCTION auto dot(Vector<A, N> const& a, Vector<B, N> const& b) {
  auto sum = a[0] * b[0];
  TROWEL_UNROLL
  for (int i = 1; i < N; ++i) sum = sum + a[i] * b[i];
  return sum;
}

template <class A, class B>
KOKKOS_FORCEINLINE_FUNCTION auto cross(Vector<A, 3> const& a, Vector<B, 3> const& b) {
  return Vector<decltype(a[0] * b[0]), 3>{
      {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]}};
}

/// A square matrix, by rows.
template <class T, int N>
using Tensor = Vector<Vector<T, N>, N>;

/// The determinant times the transpose of the inverse, in 2D or 3D. The determinant is `dot(a[0],
/// cofactors(a)[0])`.
template <class T, int N>
KOKKOS_FORCEINLINE_FUNCTION Tensor<T, N> cofactors(Tensor<T, N> const& a) {
  if constexpr (N == 2) {
    return {{{{a[1][1], -a[1][0]}}, {{-a[0][1], a[0][0]}}}};
  } else {
    return {{cross(a[1], a[2]), cross(a[2], a[0]), cross(a[0], a[1])}};
  }
}
}  // namespace trowel::fem
