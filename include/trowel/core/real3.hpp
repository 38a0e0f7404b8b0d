#pragma once
#include <Kokkos_Macros.hpp>

namespace trowel {
/// A point or vector in space: three doubles and no padding.
struct Real3 {
  double x = 0, y = 0, z = 0;

  KOKKOS_FUNCTION constexpr double& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  KOKKOS_FUNCTION constexpr double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }

  KOKKOS_FUNCTION constexpr Real3& operator+=(Real3 const& b) { return *this = {x + b.x, y + b.y, z + b.z}; }
  KOKKOS_FUNCTION constexpr Real3& operator-=(Real3 const& b) { return *this = {x - b.x, y - b.y, z - b.z}; }
  KOKKOS_FUNCTION constexpr Real3& operator*=(double s) { return *this = {x * s, y * s, z * s}; }
  KOKKOS_FUNCTION constexpr Real3& operator/=(double s) { return *this = {x / s, y / s, z / s}; }

  KOKKOS_FUNCTION friend constexpr Real3 operator-(Real3 const& a) { return {-a.x, -a.y, -a.z}; }
  KOKKOS_FUNCTION friend constexpr Real3 operator+(Real3 a, Real3 const& b) { return a += b; }
  KOKKOS_FUNCTION friend constexpr Real3 operator-(Real3 a, Real3 const& b) { return a -= b; }
  KOKKOS_FUNCTION friend constexpr Real3 operator*(Real3 a, double s) { return a *= s; }
  KOKKOS_FUNCTION friend constexpr Real3 operator*(double s, Real3 a) { return a *= s; }
  KOKKOS_FUNCTION friend constexpr Real3 operator/(Real3 a, double s) { return a /= s; }

  KOKKOS_FUNCTION friend constexpr bool operator==(Real3 const& a, Real3 const& b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
  }
  KOKKOS_FUNCTION friend constexpr bool operator!=(Real3 const& a, Real3 const& b) { return !(a == b); }
};

KOKKOS_FUNCTION constexpr double dot(Real3 const& a, Real3 const& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

KOKKOS_FUNCTION constexpr Real3 cross(Real3 const& a, Real3 const& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
}  // namespace trowel
