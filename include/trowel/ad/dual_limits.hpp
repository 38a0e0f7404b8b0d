// The limits of a Dual and the identities of its reductions are those of its plain type, as constants.
#pragma once
#include <trowel/ad/dual.hpp>

#include <limits>

template <class T, int N>
class std::numeric_limits<trowel::Dual<T, N>> : public std::numeric_limits<trowel::ad::detail::Real<T>> {
  using Dual = trowel::Dual<T, N>;
  using Real = trowel::ad::detail::Real<T>;
  using Plain = std::numeric_limits<Real>;

  // A device can read these constants, but cannot call the functions that give them.
  static constexpr Real min_ = Plain::min(), max_ = Plain::max(), epsilon_ = Plain::epsilon(),
                        round_error_ = Plain::round_error(), infinity_ = Plain::infinity(),
                        quiet_nan_ = Plain::quiet_NaN(), signaling_nan_ = Plain::signaling_NaN(),
                        denorm_min_ = Plain::denorm_min();

 public:
  static constexpr bool is_iec559 = false;

  KOKKOS_FUNCTION static constexpr Dual min() noexcept { return Real{min_}; }
  KOKKOS_FUNCTION static constexpr Dual max() noexcept { return Real{max_}; }
  KOKKOS_FUNCTION static constexpr Dual lowest() noexcept { return -max_; }
  KOKKOS_FUNCTION static constexpr Dual epsilon() noexcept { return Real{epsilon_}; }
  KOKKOS_FUNCTION static constexpr Dual round_error() noexcept { return Real{round_error_}; }
  KOKKOS_FUNCTION static constexpr Dual infinity() noexcept { return Real{infinity_}; }
  KOKKOS_FUNCTION static constexpr Dual quiet_NaN() noexcept { return Real{quiet_nan_}; }
  KOKKOS_FUNCTION static constexpr Dual signaling_NaN() noexcept { return Real{signaling_nan_}; }
  KOKKOS_FUNCTION static constexpr Dual denorm_min() noexcept { return Real{denorm_min_}; }
};

template <class T, int N>
struct Kokkos::reduction_identity<trowel::Dual<T, N>> {
  using Dual = trowel::Dual<T, N>;

  KOKKOS_FUNCTION static constexpr Dual sum() { return 0; }
  KOKKOS_FUNCTION static constexpr Dual prod() { return 1; }
  KOKKOS_FUNCTION static constexpr Dual max() { return std::numeric_limits<Dual>::lowest(); }
  KOKKOS_FUNCTION static constexpr Dual min() { return std::numeric_limits<Dual>::max(); }
};
