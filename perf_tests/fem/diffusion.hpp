// -div((1 + u^2) grad u) + wind . grad u = heating, on a bent cube of hexahedra that are not parallelepipeds.
#pragma once
#include <harness/harness.hpp>
#include <trowel/fem.hpp>

#include <cmath>

namespace trowel::bench {
inline constexpr double wind_x = 1, wind_y = 0.5, wind_z = 0.25, heating = 20;

struct Diffusion {
  template <class T>
  KOKKOS_FUNCTION auto operator()(fem::Point<T, 3> const& p) const {
    fem::Vector<double, 3> const wind{{wind_x, wind_y, wind_z}};
    return fem::Terms{(1 + p.u * p.u) * p.grad_u, double{heating} - dot(wind, p.grad_u)};
  }
};

/// The same Jacobian, with no arithmetic on Duals. It knows that derivative 0 is in u, and the others in grad
/// u.
struct DiffusionByHand {
  KOKKOS_FUNCTION auto operator()(fem::Point<Dual<double, 4>, 3> const& p) const {
    double const u = p.u.value(), conductivity = 1 + u * u;
    fem::Terms<decltype(p.grad_u), decltype(p.u)> terms;
    TROWEL_UNROLL
    for (int d = 0; d < 3; ++d) {
      terms.flux[d].derivative(0) = 2 * u * p.grad_u[d].value();
      TROWEL_UNROLL
      for (int k = 1; k < 4; ++k) terms.flux[d].derivative(k) = conductivity * p.grad_u[d].derivative(k);
      terms.source.derivative(1 + d) = -wind_x * p.grad_u[0].derivative(1 + d) -
                                       wind_y * p.grad_u[1].derivative(1 + d) -
                                       wind_z * p.grad_u[2].derivative(1 + d);
    }
    return terms;
  }
};

struct DiffusionProblem {
  /// With at least `unknowns` unknowns.
  DiffusionProblem(Queue const& queue, int order, std::int64_t unknowns)
      : space(queue, bent_cube(static_cast<int>(std::ceil((std::cbrt(unknowns) - 1) / order))), order),
        u(allocate<double>(queue, "trowel::bench::u", space.size())),
        v(allocate<double>(queue, "trowel::bench::v", space.size())),
        result(allocate<double>(queue, "trowel::bench::result", space.size())) {
    timing::randomize(queue, u.data(), u.size(), 1);
    timing::randomize(queue, v.data(), v.size(), 2);
  }

  static Mesh bent_cube(int divisions) {
    Mesh const box = box_mesh(CellType::hex8, {divisions, divisions, divisions});
    std::vector<double> x = box.coordinates();
    for (std::size_t k = 0; k < x.size(); k += 3) {
      double const shift = 0.2 * x[k] * x[k + 1] * x[k + 2];
      for (int d = 0; d < 3; ++d) x[k + d] += shift / (d + 1);
    }
    return {detail::Unchecked{}, 3, std::move(x), box.cells(), {}};
  }

  /// Of the connectivity, the coordinates and `vectors` vectors.
  double bytes(int vectors) const {
    double const indices = space.order() == 1 ? 8 : 8 + 27;
    return 4 * indices * space.mesh().cell_count() + 24.0 * space.mesh().node_count() +
           8.0 * vectors * space.size();
  }

  fem::Space<3> space;
  Span<double> u, v, result;
};
}  // namespace trowel::bench
