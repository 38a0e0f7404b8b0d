// The one-dimensional operators of the spectral element method, and their tensor products.
#pragma once
#include <vector>

namespace trowel::reference::dg {
/// Matrices are n x n, by rows.
struct Operators {
  explicit Operators(int degree);

  /// Multiplies by `matrix` along one index of `values`, in place. That index has the given stride.
  void apply(std::vector<double> const& matrix, int stride, std::vector<double>& values) const;

  int n;
  std::vector<double> nodes, weights, derivative, to_modes;
  std::vector<double> forward[2], reverse[2];  ///< to and from the lower and the upper half
};
}  // namespace trowel::reference::dg
