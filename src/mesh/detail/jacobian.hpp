#pragma once
#include <trowel/basis/cell_basis.hpp>
#include <trowel/mesh/mesh.hpp>

#include <array>
#include <cmath>

namespace trowel::detail {
/// The map from a reference cell to one cell of a mesh.
class CellMap {
 public:
  /// Row a is the derivative of the position along the reference axis a. In 2D the third is the z axis.
  using Tangents = std::array<std::array<double, 3>, 3>;

  CellMap(Mesh const& mesh, int const* nodes, int node_count) {
    std::size_t const dimension = mesh.dimension();
    double const* const x = mesh.coordinates().data();
    for (int i = 0; i < node_count; ++i) {
      for (std::size_t d = 0; d < 3; ++d) {
        offsets_[i][d] = d < dimension ? x[nodes[i] * dimension + d] - x[nodes[0] * dimension + d] : 0;
      }
    }
  }

  Tangents tangents(basis::Table const& table, int point) const {
    Tangents t{};
    if (table.dimension == 2) t[2][2] = 1;
    for (int a = 0; a < table.dimension; ++a) {
      double x = 0, y = 0, z = 0;
      for (int i = 1; i < table.functions; ++i) {
        double const slope = table.gradient(point, i, a);
        x += slope * offsets_[i][0];
        y += slope * offsets_[i][1];
        z += slope * offsets_[i][2];
      }
      t[a] = {x, y, z};
    }
    return t;
  }

  static double determinant(Tangents const& t) {
    return t[0][0] * (t[1][1] * t[2][2] - t[1][2] * t[2][1]) -
           t[0][1] * (t[1][0] * t[2][2] - t[1][2] * t[2][0]) +
           t[0][2] * (t[1][0] * t[2][1] - t[1][1] * t[2][0]);
  }

 private:
  // From the first node, so that a mesh far from the origin loses no digits.
  double offsets_[27][3];
};

/// The degree of the Jacobian's determinant: in total on a simplex, in each variable otherwise.
inline int determinant_degree(basis::ReferenceCell const& cell) {
  return basis::is_simplex(cell.shape) ? cell.dimension * (cell.order - 1) : cell.dimension * cell.order - 1;
}

/// \throws InvalidCell for the first cell whose Jacobian's determinant is 0 or changes sign.
void check_cells(Mesh const& mesh);
}  // namespace trowel::detail
