// L2 mortars, straight from their definition. Arrays are those of trowel/dg/arrays.hpp.
#pragma once
#include <vector>

namespace trowel::reference::dg {
/// The Gauss-Lobatto nodes of `degree` on [-1, 1].
std::vector<double> lobatto_nodes(int degree);

/// The Lagrange polynomial of node j, at x.
double lagrange(std::vector<double> const& nodes, int j, double x);

/// The number in its element of node `face_node` of `face`.
int element_node(int degree, int face, int face_node);

class MortarOperators {
 public:
  MortarOperators(int dimension, int degree, int variables);

  /// The values (small face, node, variable) on `face` of an element with the values (node, variable).
  std::vector<double> prolong(double const* element, int face) const;

 private:
  int dimension_, degree_, variables_;
  std::vector<double> forward_;  // (half, small node, large node)
};
}  // namespace trowel::reference::dg
