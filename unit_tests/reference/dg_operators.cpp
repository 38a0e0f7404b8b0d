#include <reference/dg_mortar.hpp>
#include <reference/dg_operators.hpp>

#include <cmath>

namespace trowel::reference::dg {
namespace {
double legendre(int degree, double x) {
  double previous = 0, current = 1;
  for (int k = 1; k <= degree; ++k) {
    double const next = ((2 * k - 1) * x * current - (k - 1) * previous) / k;
    previous = current;
    current = next;
  }
  return current;
}
}  // namespace

Operators::Operators(int degree) : n(degree + 1), nodes(lobatto_nodes(degree)) {
  for (double x : nodes) weights.push_back(2 / (degree * n * std::pow(legendre(degree, x), 2)));
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) {
      double const corner = i == 0 ? -degree * n / 4.0 : i == degree ? degree * n / 4.0 : 0;
      derivative.push_back(
          i == j ? corner : legendre(degree, nodes[i]) / legendre(degree, nodes[j]) / (nodes[i] - nodes[j]));
      // The modes are orthogonal under the nodes' rule, and normal but for the last.
      double const norm = i == degree ? (2.0 * degree + 1) / degree : 1;
      to_modes.push_back(weights[j] * std::sqrt(i + 0.5) * legendre(i, nodes[j]) / norm);
      for (int half = 0; half < 2; ++half)
        forward[half].push_back(lagrange(nodes, j, (nodes[i] + 2 * half - 1) / 2));
    }
  }

  // The projection of each Lagrange polynomial of a half, mode by mode, with a rule that is exact for it.
  auto const fine = lobatto_nodes(n + 1);
  for (int half = 0; half < 2; ++half) {
    reverse[half].resize(derivative.size());
    for (double x : fine) {
      double const weight = 1 / ((n + 1) * (n + 2) * std::pow(legendre(n + 1, x), 2));
      for (int mode = 0; mode < n; ++mode) {
        for (int entry = 0; entry < n * n; ++entry) {
          reverse[half][entry] += weight * (mode + 0.5) * legendre(mode, (x + 2 * half - 1) / 2) *
                                  lagrange(nodes, entry % n, x) * legendre(mode, nodes[entry / n]);
        }
      }
    }
  }
}

void Operators::apply(std::vector<double> const& matrix, int stride, std::vector<double>& values) const {
  double line[32];
  for (int block = 0; block < static_cast<int>(values.size()); block += n * stride) {
    for (int first = block; first < block + stride; ++first) {
      for (int i = 0; i < n; ++i) {
        line[i] = 0;
        for (int j = 0; j < n; ++j) line[i] += matrix[i * n + j] * values[first + j * stride];
      }
      for (int i = 0; i < n; ++i) values[first + i * stride] = line[i];
    }
  }
}
}  // namespace trowel::reference::dg
