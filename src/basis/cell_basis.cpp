#include <trowel/basis/cell_basis.hpp>
#include <trowel/basis/gauss.hpp>
#include <trowel/basis/lagrange.hpp>
#include <trowel/core/error.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace trowel::basis {
namespace {
using Points = std::vector<ReferencePoint>;

Table zero_table(std::size_t points, std::size_t functions, int dimension) {
  return {static_cast<int>(points), static_cast<int>(functions), dimension,
          std::vector<double>(points * functions), std::vector<double>(points * functions * dimension)};
}

Table simplex_table(ReferenceCell const& cell, Points const& points) {
  Table table = zero_table(points.size(), cell.nodes.size(), cell.dimension);
  auto const slope = [](int vertex, int axis) { return vertex == 0 ? -1 : vertex == axis + 1 ? 1 : 0; };
  for (int q = 0; q < table.points; ++q) {
    double barycentric[4] = {1, 0, 0, 0};
    for (int d = 0; d < cell.dimension; ++d) barycentric[0] -= barycentric[d + 1] = points[q][d];
    for (int i = 0; i < table.functions; ++i) {
      int const u = cell.node_vertices[i].front(), v = cell.node_vertices[i].back();
      double const a = barycentric[u], b = barycentric[v];
      // Each function is a times a linear factor: 1, 2a - 1 at a vertex, or 4b on an edge.
      double const rate = cell.order == 1 ? 0 : u == v ? 2 : 4;
      double const factor = cell.order == 1 ? 1 : u == v ? 2 * a - 1 : 4 * b;
      table.values[table.index(q, i)] = a * factor;
      for (int d = 0; d < cell.dimension; ++d) {
        table.gradients[table.index(q, i) * cell.dimension + d] =
            slope(u, d) * factor + a * rate * slope(v, d);
      }
    }
  }
  return table;
}

/// Products of the Lagrange polynomials on `line`, of which each coordinate of `nodes` is a member.
Table product_table(int dimension, std::vector<double> const& line, Points const& nodes,
                    Points const& points) {
  Table table = zero_table(points.size(), nodes.size(), dimension);
  std::fill(table.values.begin(), table.values.end(), 1);
  std::fill(table.gradients.begin(), table.gradients.end(), 1);
  for (int axis = 0; axis < dimension; ++axis) {
    std::vector<double> coordinates;
    for (auto const& point : points) coordinates.push_back(point[axis]);
    Matrix const value = interpolation_matrix(line, coordinates),
                 slope = derivative_matrix(line, coordinates);
    for (int i = 0; i < table.functions; ++i) {
      auto const j = static_cast<int>(std::find(line.begin(), line.end(), nodes[i][axis]) - line.begin());
      for (int q = 0; q < table.points; ++q) {
        table.values[table.index(q, i)] *= value(q, j);
        for (int d = 0; d < dimension; ++d) {
          table.gradients[table.index(q, i) * dimension + d] *= d == axis ? slope(q, j) : value(q, j);
        }
      }
    }
  }
  return table;
}

/// The basis of the 8- and 20-node cells, in terms of the full one. At the centre of a face or of the cell,
/// the function of each of its vertices is -1/4, and those of its edges share the rest of 1.
Table serendipity_table(ReferenceCell const& cell, ReferenceCell const& full_cell, Table const& full) {
  Table table = zero_table(full.points, cell.nodes.size(), cell.dimension);
  for (int i = 0; i < table.functions; ++i) {
    auto const& own = cell.node_vertices[i];
    for (int k = 0; k < full.functions; ++k) {
      auto const& around = full_cell.node_vertices[k];
      bool const touches = k >= table.functions && std::all_of(own.begin(), own.end(), [&](int v) {
                             return std::count(around.begin(), around.end(), v) > 0;
                           });
      if (k != i && !touches) continue;
      double const weight = k == i ? 1 : own.size() == 1 ? -0.25 : around.size() == 4 ? 0.5 : 0.25;
      for (int q = 0; q < table.points; ++q) {
        table.values[table.index(q, i)] += weight * full.value(q, k);
        for (int d = 0; d < cell.dimension; ++d) {
          table.gradients[table.index(q, i) * cell.dimension + d] += weight * full.gradient(q, k, d);
        }
      }
    }
  }
  return table;
}

/// The cell type that stands for a Lagrange basis: the basis itself on a simplex, its dimension elsewhere.
CellType lagrange_type(Shape shape, int order) {
  int const most = is_simplex(shape) ? 2 : 16;
  if (order < 1 || order > most) {
    throw InvalidArgument(
        fmt::format("trowel::basis: got order {} for a Lagrange basis on {} cells, need 1 to {}", order,
                    reference_cell(linear_type(shape)).name, most));
  }
  return order == 1 ? linear_type(shape) : quadratic_type(shape);
}
}  // namespace

Table tabulate(CellType type, Points const& points) {
  ReferenceCell const& cell = reference_cell(type);
  if (is_simplex(cell.shape)) return simplex_table(cell, points);
  if (cell.order == 1) return product_table(cell.dimension, {-1, 1}, cell.nodes, points);
  ReferenceCell const& full_cell = reference_cell(quadratic_type(cell.shape));
  Table const full = product_table(cell.dimension, {-1, 0, 1}, full_cell.nodes, points);
  return &cell == &full_cell ? full : serendipity_table(cell, full_cell, full);
}

Points lagrange_nodes(Shape shape, int order) {
  ReferenceCell const& cell = reference_cell(lagrange_type(shape, order));
  if (is_simplex(shape)) return cell.nodes;
  Points nodes(1);
  for (int axis = 0; axis < cell.dimension; ++axis) {
    Points longer;
    for (double x : gauss_lobatto(order + 1).points) {
      for (ReferencePoint node : nodes) {
        node[axis] = x;
        longer.push_back(node);
      }
    }
    nodes = longer;
  }
  return nodes;
}

Table tabulate(Shape shape, int order, Points const& points) {
  ReferenceCell const& cell = reference_cell(lagrange_type(shape, order));
  if (is_simplex(shape)) return simplex_table(cell, points);
  return product_table(cell.dimension, gauss_lobatto(order + 1).points, lagrange_nodes(shape, order), points);
}
}  // namespace trowel::basis
