#include <mesh/detail/elements.hpp>
#include <trowel/mesh/box.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace trowel {
namespace {
/// A place in the lattice of nodes, which has `order` steps to a brick.
using Lattice = std::array<int, 3>;

/// The vertices of the cells of the unit brick. The simplices are the paths along its edges from its lowest
/// corner to its highest (Kuhn's subdivision), so neighbouring bricks match.
std::vector<std::vector<Lattice>> brick_vertices(basis::ReferenceCell const& cell) {
  std::vector<std::vector<Lattice>> cells;
  if (!basis::is_simplex(cell.shape)) {
    auto& corners = cells.emplace_back();
    for (int v = 0; v < cell.vertex_count; ++v) {
      corners.push_back({cell.nodes[v][0] > 0, cell.nodes[v][1] > 0, cell.nodes[v][2] > 0});
    }
    return cells;
  }
  Lattice axes = {0, 1, 2};
  do {
    if (cell.dimension == 2 && axes[2] != 2) continue;
    auto& path = cells.emplace_back(cell.vertex_count);
    for (int step = 0; step < cell.dimension; ++step) {
      path[step + 1] = path[step];
      path[step + 1][axes[step]] = 1;
    }
    bool const is_clockwise = (axes[0] + 1) % 3 != axes[1];
    if (is_clockwise) std::swap(path[1], path[2]);
  } while (std::next_permutation(axes.begin(), axes.end()));
  return cells;
}

/// The nodes of the cells of the first brick.
std::vector<std::vector<Lattice>> brick_nodes(basis::ReferenceCell const& cell) {
  std::vector<std::vector<Lattice>> cells;
  for (auto const& vertices : brick_vertices(cell)) {
    auto& nodes = cells.emplace_back();
    for (auto const& around : cell.node_vertices) {
      Lattice& mean = nodes.emplace_back();
      for (int d = 0; d < 3; ++d) {
        for (int v : around) mean[d] += cell.order * vertices[v][d];
        mean[d] /= static_cast<int>(around.size());
      }
    }
  }
  return cells;
}

template <class Visit>
void for_each_in_lattice(Lattice const& extents, Visit const& visit) {
  for (int k = 0; k < extents[2]; ++k) {
    for (int j = 0; j < extents[1]; ++j) {
      for (int i = 0; i < extents[0]; ++i) visit(Lattice{i, j, k});
    }
  }
}

/// Adds those sides of the cell with `nodes`, at `places` in `brick`, that lie on the box's boundary.
void add_box_sides(basis::ReferenceCell const& cell, int const* nodes, std::vector<Lattice> const& places,
                   Lattice const& brick, Lattice const& divisions, ElementBlock& sides) {
  for (int wall = 0; wall < 2 * cell.dimension; ++wall) {
    int const axis = wall / 2, is_upper = wall % 2;
    if (brick[axis] != is_upper * (divisions[axis] - 1)) continue;
    auto const is_on_wall = [&](int i) { return places[i][axis] == is_upper * cell.order; };
    for (auto const& facet : cell.facets) {
      if (!std::all_of(facet.begin(), facet.end(), is_on_wall)) continue;
      for (int i : facet) sides.nodes.push_back(nodes[i]);
      sides.groups.push_back(wall + 1);
    }
  }
}

std::vector<PhysicalGroup> box_groups(int dimension) {
  std::vector<PhysicalGroup> groups = {{dimension, 1, "box"}};
  for (int wall = 0; wall < 2 * dimension; ++wall) {
    groups.push_back(
        {dimension - 1, wall + 1, fmt::format("{}{}", "xyz"[wall / 2], wall % 2 ? "max" : "min")});
  }
  return groups;
}
}  // namespace

Mesh box_mesh(CellType type, Lattice divisions, std::array<double, 3> lower, std::array<double, 3> upper) {
  basis::ReferenceCell const& cell = basis::reference_cell(type);
  int const dimension = cell.dimension;
  if (dimension < 2) {
    throw InvalidArgument(fmt::format("trowel::box_mesh: got the type {}, need a 2D or 3D one", cell.name));
  }
  auto const pattern = brick_nodes(cell);
  auto cell_count = static_cast<double>(pattern.size());
  double node_count = 1;
  for (int d = 0; d < dimension; ++d) {
    double const steps = static_cast<double>(cell.order) * divisions[d], length = upper[d] - lower[d];
    double const resolution = 1e-15 * std::max(std::abs(lower[d]), std::abs(upper[d]));
    if (divisions[d] < 1 || !std::isfinite(length) || length / steps <= resolution) {
      throw InvalidArgument(fmt::format(
          "trowel::box_mesh: got {} divisions from {} to {} along {}, need one or more of a finite, "
          "positive length",
          divisions[d], lower[d], upper[d], "xyz"[d]));
    }
    cell_count *= divisions[d];
    node_count *= steps + 1;
  }
  detail::check_mesh_fits("trowel::box_mesh: the box", dimension, cell_count, node_count,
                          cell_count * cell.node_count());

  Lattice points = {1, 1, 1};
  for (int d = 0; d < dimension; ++d) points[d] = cell.order * divisions[d] + 1;
  std::vector<double> coordinates;
  coordinates.reserve(static_cast<std::size_t>(node_count) * dimension);
  for_each_in_lattice(points, [&](Lattice const& at) {
    for (int d = 0; d < dimension; ++d) {
      int const last = points[d] - 1;
      coordinates.push_back(at[d] == last ? upper[d] : lower[d] + (upper[d] - lower[d]) * at[d] / last);
    }
  });

  std::vector<ElementBlock> blocks = {{type}, {cell.facet_type}};
  std::vector<int>& nodes = blocks[0].nodes;
  nodes.reserve(static_cast<std::size_t>(cell_count) * cell.node_count());
  blocks[0].groups.assign(static_cast<std::size_t>(cell_count), 1);
  if (dimension == 2) divisions[2] = 1;
  auto const number = [&](Lattice const& at) { return at[0] + points[0] * (at[1] + points[1] * at[2]); };
  for_each_in_lattice(divisions, [&](Lattice const& brick) {
    for (auto const& places : pattern) {
      for (Lattice const& place : places) nodes.push_back(cell.order * number(brick) + number(place));
      add_box_sides(cell, &nodes[nodes.size() - places.size()], places, brick, divisions, blocks[1]);
    }
  });
  if (type == CellType::quad8 || type == CellType::hex20) {
    detail::drop_unused_nodes(coordinates.size() / dimension, dimension, coordinates, blocks);
  }
  return {detail::Unchecked{}, dimension, std::move(coordinates), std::move(blocks), box_groups(dimension)};
}
}  // namespace trowel
