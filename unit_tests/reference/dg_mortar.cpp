#include <reference/dg_mortar.hpp>

#include <cmath>

namespace trowel::reference::dg {
namespace {
/// P_(degree - 1) - x P_degree, which is a multiple of (1 - x^2) P_degree'.
double lobatto_polynomial(int degree, double x) {
  double previous = 1, current = x;
  for (int n = 2; n <= degree; ++n) {
    double const next = ((2 * n - 1) * x * current - (n - 1) * previous) / n;
    previous = current;
    current = next;
  }
  return previous - x * current;
}
}  // namespace

// By bisection: each inner node lies between two roots of the Chebyshev polynomial of the same degree.
std::vector<double> lobatto_nodes(int degree) {
  std::vector<double> nodes{-1};
  for (int i = 1; i < degree; ++i) {
    double low = -std::cos(std::acos(-1.0) * (i - 0.5) / degree);
    double high = -std::cos(std::acos(-1.0) * (i + 0.5) / degree);
    bool const rises = lobatto_polynomial(degree, low) < 0;
    for (int step = 0; step < 60; ++step) {
      double const middle = (low + high) / 2;
      ((lobatto_polynomial(degree, middle) < 0) == rises ? low : high) = middle;
    }
    nodes.push_back(2 * i == degree ? 0 : low);
  }
  nodes.push_back(1);
  return nodes;
}

double lagrange(std::vector<double> const& nodes, int j, double x) {
  double value = 1;
  for (int k = 0; k < static_cast<int>(nodes.size()); ++k) {
    if (k != j) value *= (x - nodes[k]) / (nodes[j] - nodes[k]);
  }
  return value;
}

int element_node(int degree, int face, int face_node) {
  int const n = degree + 1, end = face % 2 * degree, a = face_node % n, b = face_node / n;
  if (face / 2 == 0) return end + n * (a + n * b);
  return face / 2 == 1 ? a + n * (end + n * b) : a + n * (b + n * end);
}

MortarOperators::MortarOperators(int dimension, int degree, int variables)
    : dimension_(dimension), degree_(degree), variables_(variables) {
  auto const nodes = lobatto_nodes(degree);
  for (int half = 0; half < 2; ++half) {
    for (double node : nodes) {
      for (int j = 0; j <= degree; ++j) forward_.push_back(lagrange(nodes, j, (node + 2 * half - 1) / 2));
    }
  }
}

std::vector<double> MortarOperators::prolong(double const* element, int face) const {
  int const n = degree_ + 1, faces = dimension_ == 3 ? 4 : 2, nodes = dimension_ == 3 ? n * n : n;
  std::vector<double> small(static_cast<std::size_t>(faces) * nodes * variables_);
  for (int s = 0; s < faces; ++s) {
    for (int to = 0; to < nodes; ++to) {
      for (int from = 0; from < nodes; ++from) {
        double weight = forward_[(s % 2 * n + to % n) * n + from % n];
        if (dimension_ == 3) weight *= forward_[(s / 2 * n + to / n) * n + from / n];
        double const* const values = element + element_node(degree_, face, from) * variables_;
        for (int v = 0; v < variables_; ++v) small[(s * nodes + to) * variables_ + v] += weight * values[v];
      }
    }
  }
  return small;
}
}  // namespace trowel::reference::dg
