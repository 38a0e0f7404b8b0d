#include <basis/legendre.hpp>
#include <trowel/basis/gauss.hpp>
#include <trowel/basis/lagrange.hpp>
#include <trowel/core/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace trowel::basis {
namespace {
int checked_node_count(char const* name, std::vector<double> const& nodes) {
  if (nodes.empty()) throw InvalidArgument(fmt::format("trowel::basis::{}: got no nodes", name));
  for (auto node = nodes.begin(); node != nodes.end(); ++node) {
    if (!std::isfinite(*node) || std::find(nodes.begin(), node, *node) != node) {
      throw InvalidArgument(fmt::format("trowel::basis::{}: node {} is {}; nodes must be finite and distinct",
                                        name, node - nodes.begin(), *node));
    }
  }
  return static_cast<int>(nodes.size());
}

/// The values, or the slopes, of all Lagrange polynomials. The product form needs no case for x at a node.
Matrix tabulate_lagrange(char const* name, std::vector<double> const& nodes,
                         std::vector<double> const& points, bool slopes) {
  Matrix table(static_cast<int>(points.size()), checked_node_count(name, nodes));
  for (int i = 0; i < table.rows(); ++i) {
    long double const x = points[i];
    for (int j = 0; j < table.cols(); ++j) {
      long double value = 1, slope = 0;
      for (int k = 0; k < table.cols(); ++k) {
        if (k == j) continue;
        long double const distance = static_cast<long double>(nodes[j]) - nodes[k];
        slope = (slope * (x - nodes[k]) + value) / distance;
        value *= (x - nodes[k]) / distance;
      }
      table(i, j) = static_cast<double>(slopes ? slope : value);
    }
  }
  return table;
}
}  // namespace

Matrix interpolation_matrix(std::vector<double> const& nodes, std::vector<double> const& points) {
  return tabulate_lagrange("interpolation_matrix", nodes, points, false);
}

Matrix derivative_matrix(std::vector<double> const& nodes, std::vector<double> const& points) {
  return tabulate_lagrange("derivative_matrix", nodes, points, true);
}

Matrix derivative_matrix(std::vector<double> const& nodes) { return derivative_matrix(nodes, nodes); }

Matrix mass_matrix(std::vector<double> const& nodes) {
  LineRule const rule = gauss_legendre(checked_node_count("mass_matrix", nodes));
  Matrix const values = interpolation_matrix(nodes, rule.points);
  Matrix weighted = values;
  for (int q = 0; q < values.rows(); ++q) {
    for (int j = 0; j < values.cols(); ++j) weighted(q, j) *= rule.weights[q];
  }
  return transpose(values) * weighted;
}

Matrix legendre_vandermonde(std::vector<double> const& nodes) {
  int const count = checked_node_count("legendre_vandermonde", nodes);
  Matrix vandermonde(count, count);
  for (int i = 0; i < count; ++i) {
    for (int j = 0; j < count; ++j) {
      vandermonde(i, j) = static_cast<double>(std::sqrt(j + 0.5L) * detail::legendre(j, nodes[i]).value);
    }
  }
  return vandermonde;
}
}  // namespace trowel::basis
