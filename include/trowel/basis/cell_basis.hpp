#pragma once
#include <trowel/basis/cell.hpp>

#include <cstddef>
#include <vector>

namespace trowel::basis {
/// The functions of a basis, and their gradients in reference coordinates, at some points.
struct Table {
  int points = 0, functions = 0, dimension = 0;
  std::vector<double> values;     ///< points x functions, last index fastest
  std::vector<double> gradients;  ///< points x functions x dimension, last index fastest

  double value(int point, int function) const { return values[index(point, function)]; }
  double gradient(int point, int function, int axis) const {
    return gradients[index(point, function) * dimension + axis];
  }
  std::size_t index(int point, int function) const {
    return static_cast<std::size_t>(point) * functions + function;
  }
};

/// The geometry basis of `type`: function i is 1 at its node i and 0 at the others.
Table tabulate(CellType type, std::vector<ReferencePoint> const& points);

/// The nodes of the Lagrange basis of `order`. On triangles and tetrahedra they are those of the cell type of
/// that order; on the other shapes, the product of Gauss-Lobatto points, first coordinate fastest.
/// \throws InvalidArgument if `order` is below 1, above 2 on a triangle or tetrahedron, or above 16.
std::vector<ReferencePoint> lagrange_nodes(Shape shape, int order);

/// The Lagrange basis on `lagrange_nodes(shape, order)`, which says what is refused.
Table tabulate(Shape shape, int order, std::vector<ReferencePoint> const& points);
}  // namespace trowel::basis
