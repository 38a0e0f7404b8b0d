// The kernels are written for a scalar T that holds one value of each of several elements: a vector register
// on a CPU, a double on a GPU. Both have arithmetic, comparisons and `?:`; this file adds the rest.
//
// The width follows the compiler's flags, which may differ between the library and its user. So whatever
// depends on it takes T as a template parameter or an argument, and gets a symbol of its own.
#pragma once
#include <trowel/core/detail/vector_hints.hpp>
#include <trowel/dg/equations.hpp>

#include <cmath>
#include <cstdint>
#include <utility>

#if TROWEL_VECTOR_BYTES == 64
#include <immintrin.h>
#endif

namespace trowel::dg::detail {
template <class T>
inline constexpr int lane_count = sizeof(T) / sizeof(double);

KOKKOS_FORCEINLINE_FUNCTION double lane(double x, int /*which*/) { return x; }
KOKKOS_FORCEINLINE_FUNCTION double lane_log(double x) { return math::log(x); }

#if TROWEL_VECTOR_BYTES == 0
using Lanes = double;
#else
using Lanes = double __attribute__((vector_size(TROWEL_VECTOR_BYTES)));

KOKKOS_FORCEINLINE_FUNCTION double lane(Lanes x, int which) { return x[which]; }

/// For normal x, and NaN unless it is positive. With x = 2^e m and m within a factor sqrt(2) of 1, it is
/// e ln 2 + 2 atanh(s), where s = (m - 1) / (m + 1) is small enough for ten terms of the series.
KOKKOS_FORCEINLINE_FUNCTION Lanes lane_log(Lanes x) {
  using Bits = std::uint64_t __attribute__((vector_size(TROWEL_VECTOR_BYTES)));
  constexpr std::uint64_t one = 0x3ff0000000000000, root_of_half = 0x3fe6a09e667f3bcd;
  constexpr std::uint64_t two_to_52 = 0x4330000000000000, mantissa = 0x000fffffffffffff;
  Bits const shifted = reinterpret_cast<Bits>(x) + (one - root_of_half);
  Lanes const e = reinterpret_cast<Lanes>(shifted >> 52 | two_to_52) - (0x1p52 + 1023);
  auto const m = reinterpret_cast<Lanes>((shifted & mantissa) + root_of_half);
  Lanes const s = (m - 1) / (m + 1), z = s * s, zz = z * z;
  Lanes const even = 2.0 + zz * (2.0 / 5 + zz * (2.0 / 9 + zz * (2.0 / 13 + zz * (2.0 / 17))));
  Lanes const odd = 2.0 / 3 + zz * (2.0 / 7 + zz * (2.0 / 11 + zz * (2.0 / 15 + zz * (2.0 / 19))));
  Lanes const logarithm = e * 0.6931471805599453 + s * (even + z * odd);
  return x > 0.0 ? logarithm : NAN - Lanes{};
}
#endif

template <class T, class Value, int... Which>
KOKKOS_FORCEINLINE_FUNCTION T from_lanes(Value const& value, std::integer_sequence<int, Which...>) {
  return T{value(Which)...};
}

/// The T whose lane l is `value(l)`.
template <class T, class Value>
KOKKOS_FORCEINLINE_FUNCTION T from_lanes(Value const& value) {
  return from_lanes<T>(value, std::make_integer_sequence<int, lane_count<T>>{});
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T broadcast(double x) {
  return x - T{};  // Unlike a sum with zero, this changes no value, so it costs nothing.
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T lane_max(T a, T b) {
  return a < b ? b : a;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T lane_abs(T x) {
  return lane_max(x, -x);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T lane_sqrt(T x) {
#if TROWEL_VECTOR_BYTES == 64
  // A compiler may take the roots in two halves.
  if constexpr (lane_count<T> == 8) return _mm512_maskz_sqrt_pd(0xff, x);
#endif
  return from_lanes<T>([&](int l) { return math::sqrt(lane(x, l)); });
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool any_nonzero(T x) {
  bool any = false;
  for (int l = 0; l < lane_count<T>; ++l) any = any || lane(x, l) != 0;
  return any;
}

/// Lane l gets the `Count` values at `address(l)`.
template <int Count, class T, class Address>
KOKKOS_FORCEINLINE_FUNCTION Values<Count, T> gather(Address const& address) {
  double const* from[lane_count<T>];
  TROWEL_UNROLL
  for (int l = 0; l < lane_count<T>; ++l) from[l] = address(l);
  Values<Count, T> values;
  TROWEL_UNROLL
  for (int v = 0; v < Count; ++v) values[v] = from_lanes<T>([&](int l) { return from[l][v]; });
  return values;
}

template <int Count, class T>
KOKKOS_FORCEINLINE_FUNCTION Values<Count> lane(Values<Count, T> const& values, int which) {
  Values<Count> one;
  TROWEL_UNROLL
  for (int v = 0; v < Count; ++v) one[v] = lane(values[v], which);
  return one;
}

/// Calls a function of plain Values for each lane of `inputs`.
template <int Count, class T, class Function, class... Inputs>
KOKKOS_FORCEINLINE_FUNCTION Values<Count, T> lane_by_lane(Function const& function, Inputs const&... inputs) {
  Values<Count> results[lane_count<T>];
  for (int l = 0; l < lane_count<T>; ++l) results[l] = function(lane(inputs, l)...);
  return gather<Count, T>([&](int l) { return results[l].data; });
}

template <int Count, class T>
KOKKOS_FORCEINLINE_FUNCTION Values<Count, T> choose(bool first, Values<Count, T> const& a,
                                                    Values<Count, T> const& b) {
  Values<Count, T> chosen;
  TROWEL_UNROLL
  for (int v = 0; v < Count; ++v) chosen[v] = first ? a[v] : b[v];
  return chosen;
}

/// Value by value: g++ may copy a whole struct in pieces narrower than T, which stalls the next load.
template <int Count, class T>
KOKKOS_FORCEINLINE_FUNCTION void copy_values(Values<Count, T> const& from, Values<Count, T>& to) {
  TROWEL_UNROLL
  for (int v = 0; v < Count; ++v) to[v] = from[v];
}

/// sum += factor * term
template <int Count, class T, class Factor>
KOKKOS_FORCEINLINE_FUNCTION void add_scaled(Values<Count, T>& sum, Factor factor,
                                            Values<Count, T> const& term) {
  TROWEL_UNROLL
  for (int v = 0; v < Count; ++v) sum[v] += factor * term[v];
}
}  // namespace trowel::dg::detail
