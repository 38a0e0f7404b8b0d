#pragma once
#include <trowel/fem.hpp>

namespace trowel::examples {
/// -div((1 + nonlinearity u^2) grad u) + wind . grad u = heating
template <int Dim>
struct ConvectionDiffusion {
  double nonlinearity, heating;
  fem::Vector<double, Dim> wind;

  template <class T>
  KOKKOS_FUNCTION auto operator()(fem::Point<T, Dim> const& p) const {
    return fem::Terms{(1 + nonlinearity * p.u * p.u) * p.grad_u, heating - dot(wind, p.grad_u)};
  }
};

/// cof(I + h) - I
template <class T, int Dim>
KOKKOS_FUNCTION fem::Tensor<T, Dim> cofactors_beyond_identity(fem::Tensor<T, Dim> const& h) {
  fem::Tensor<T, Dim> c = cofactors(h);
  if constexpr (Dim == 3) {
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) {
        c[i][i] += h[j][j];
        c[i][j] -= h[j][i];
      }
    }
  }
  return c;
}

/// A compressible neo-Hookean solid, with the energy mu/2 (|F|^2 - 3) - mu log J + lambda/2 log^2 J; in 2D,
/// in plane strain. The body force pulls it down along the last axis and twists it about z.
template <int Dim>
struct NeoHookean {
  double mu, lambda, weight, twist;
  fem::Vector<double, Dim> centre;

  template <class T>
  KOKKOS_FUNCTION auto operator()(fem::Point<T, Dim, Dim> const& p) const {
    // The stress is mu F + (lambda log J - mu) / J cof F. It is formed from F - I, cof F - I and J - 1, since
    // terms of size 1 would drown a small strain in their rounding.
    fem::Tensor<T, Dim> const& h = p.grad_u;
    fem::Tensor<T, Dim> const c = cofactors_beyond_identity(h);
    T const growth = h[0][0] + c[0][0] + dot(h[0], c[0]), inverse_volume = 1 / (1 + growth);
    // A cell that is turned inside out gives NaN, and the line search steps back.
    T const bulk = lambda * math::log1p(growth);
    fem::Tensor<T, Dim> stress = mu * h + (bulk - mu) * inverse_volume * c;
    for (int d = 0; d < Dim; ++d) stress[d][d] += (bulk + mu * growth) * inverse_volume;
    fem::Vector<double, Dim> force{{-twist * (p.x[1] - centre[1]), twist * (p.x[0] - centre[0])}};
    force[Dim - 1] -= weight;
    return fem::Terms{stress, force};
  }
};

inline double longest_side(BoundingBox const& box) {
  return std::max({box.upper[0] - box.lower[0], box.upper[1] - box.lower[1], box.upper[2] - box.lower[2]});
}

template <int Dim>
ConvectionDiffusion<Dim> nonlinear_problem(BoundingBox const& box, double load) {
  double const length = longest_side(box);
  ConvectionDiffusion<Dim> physics{1, 20 * load / (length * length), {}};
  for (int d = 0; d < Dim; ++d) physics.wind[d] = 1 / (length * (1 << d));
  return physics;
}

template <int Dim>
NeoHookean<Dim> hyperelastic_problem(BoundingBox const& box, double load) {
  double const length = longest_side(box);
  NeoHookean<Dim> physics{1, 2, 2 * load / length, 20 * load / (length * length), {}};
  for (int d = 0; d < Dim; ++d) physics.centre[d] = (box.lower[d] + box.upper[d]) / 2;
  return physics;
}

/// u, or the length of u if it is a vector.
struct Size {
  template <class Point>
  KOKKOS_FUNCTION double operator()(Point const& p) const {
    if constexpr (std::is_same_v<decltype(p.u), double>) {
      return p.u;
    } else {
      return math::sqrt(dot(p.u, p.u));
    }
  }
};
}  // namespace trowel::examples
