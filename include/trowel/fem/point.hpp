// What a point function gets and returns. The scalar `T` is `double` or a Dual.
#pragma once
#include <trowel/ad/dual.hpp>
#include <trowel/fem/detail/batch.hpp>
#include <trowel/fem/vector.hpp>

namespace trowel::fem {
/// An `Entry` for each component; for one component, the `Entry` itself.
template <class Entry, int Components>
using PerComponent = std::conditional_t<Components == 1, Entry, Vector<Entry, Components>>;

/// What the points of cells and of facets have in common.
template <class T, int Dim, int Components>
struct PointBase {
  using Scalar = T;

  Vector<double, Dim> x;
  PerComponent<T, Components> u;
  double weight;  ///< the point's share of the area or volume
  int group;      ///< the first physical group of the cell, or that of the boundary condition; 0 for none
  int cell;       ///< the mesh's number; across ranks, that in `local()`
  int point;      ///< within the cell or the facet
  detail::PointSources sources;  ///< for Trowel's own use

  /// Entry `k` of AssemblerBase::set_parameters; NaN if there is none.
  KOKKOS_FORCEINLINE_FUNCTION T parameter(int k) const {
    T value = sources.parameter(k);
    if constexpr (ad::is_dual<T>) value.derivative(0) = k == sources.seeded_parameter ? 1 : 0;
    return value;
  }

  /// Component `k` among those of all auxiliary fields, in the order in which they were added; NaN if there
  /// is none.
  KOKKOS_FORCEINLINE_FUNCTION double auxiliary(int k) const { return sources.auxiliary(k, 0); }
};

/// A quadrature point of a cell.
template <class T, int Dim, int Components = 1>
struct Point : PointBase<T, Dim, Components> {
  /// With several components, `grad_u[c][d]` is the derivative of component c along axis d.
  PerComponent<Vector<T, Dim>, Components> grad_u;

  /// Row a is the gradient of the reference coordinate a.
  Tensor<double, Dim> inverse_jacobian;

  KOKKOS_FORCEINLINE_FUNCTION Vector<double, Dim> grad_auxiliary(int k) const {
    Vector<double, Dim> along_axes;
    TROWEL_UNROLL
    for (int a = 0; a < Dim; ++a) along_axes[a] = this->sources.auxiliary(k, 1 + a);
    return dot(along_axes, inverse_jacobian);
  }
};

/// A quadrature point of a facet.
template <class T, int Dim, int Components = 1>
struct BoundaryPoint : PointBase<T, Dim, Components> {
  Vector<double, Dim> normal;  ///< of length 1, out of `cell`
  int side;                    ///< of `cell`
};

/// The terms of -div(flux) = source, whose residual is the integral of flux . grad v - source v. They have
/// the shapes of `grad_u` and `u`; their scalars may be `T` or plain numbers.
template <class Flux, class Source>
struct Terms {
  Flux flux;
  Source source;
};

template <class Flux, class Source>
Terms(Flux, Source) -> Terms<Flux, Source>;
}  // namespace trowel::fem
