// -div((1 + u^2) grad u) + wind . grad u = heating, on a bent cube whose hexahedra are not parallelepipeds.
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

/// A compressible rubber, stiff enough that random displacements turn no cell over.
struct Solid {
  template <class T>
  KOKKOS_FUNCTION auto operator()(fem::Point<T, 3, 3> const& p) const {
    fem::Tensor<T, 3> f = 1e-4 * p.grad_u;
    for (int d = 0; d < 3; ++d) f[d][d] += 1;
    fem::Tensor<T, 3> const cofactor = cofactors(f);
    T const volume = dot(f[0], cofactor[0]);
    return fem::Terms{f + (2 * (volume - 1) - 1 / volume) * cofactor, fem::Vector<double, 3>{{0, 0, -1e-3}}};
  }
};

struct Discretization {
  CellType type;
  int order;
  Communicator ranks{};
};

template <int Components = 1>
struct BentCube {
  /// With at least `unknowns` unknowns on all ranks together.
  BentCube(Queue const& queue, Discretization const& on, std::int64_t unknowns)
      : space(queue, cube(on, unknowns / Components), on.order),
        coordinates(to_device(queue, "trowel::bench::coordinates", bent(space.mesh().coordinates()))),
        u(allocate<double>(queue, "trowel::bench::u", space.size())),
        ghosted_v(allocate<double>(queue, "trowel::bench::v", space.size() + space.ghost_count())),
        v(ghosted_v.data(), space.size()),
        result(allocate<double>(queue, "trowel::bench::result", space.size())) {
    space.set_coordinates(
        queue, Kokkos::View<double**, Kokkos::LayoutRight>(coordinates.data(), coordinates.size() / 3, 3),
        fem::Check::none);
    timing::randomize(queue, u.data(), u.size(), 1);
    timing::randomize(queue, v.data(), v.size(), 2);
    space.update_ghosts(queue, ghosted_v);
  }

  static DistributedMesh cube(Discretization const& on, std::int64_t nodes) {
    auto const n = static_cast<int>(std::ceil((std::cbrt(nodes) - 1) / on.order));
    return on.ranks.size() > 1 ? box_mesh(on.ranks, on.type, {n, n, n})
                               : DistributedMesh(box_mesh(on.type, {n, n, n}));
  }

  static std::vector<double> bent(std::vector<double> x) {
    for (std::size_t k = 0; k < x.size(); k += 3) {
      double const shift = 0.2 * x[k] * x[k + 1] * x[k + 2];
      for (int d = 0; d < 3; ++d) x[k + d] += shift / (d + 1);
    }
    return x;
  }

  /// Of the connectivity, the coordinates and `vectors` vectors.
  double bytes(int vectors) const {
    std::size_t const indices =
        space.mesh().cells()[0].nodes.size() + (space.order() > 1 ? space.cell_nodes(0).size() : 0);
    return 4.0 * indices + 24.0 * space.mesh().node_count() + 8.0 * vectors * space.size();
  }

  fem::Space<3, Components> space;
  Span<double> coordinates, u, ghosted_v, v, result;
};
}  // namespace trowel::bench
