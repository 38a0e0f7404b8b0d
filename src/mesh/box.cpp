#include <mesh/detail/box.hpp>
#include <trowel/mesh/box.hpp>

#include <fmt/format.h>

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

detail::Box::Box(CellType type, Lattice divisions, std::array<double, 3> lower, std::array<double, 3> upper)
    : type_(type), cell_(basis::reference_cell(type)), divisions_(divisions), lower_(lower), upper_(upper) {
  if (cell_.dimension < 2) {
    throw InvalidArgument(fmt::format("trowel::box_mesh: got the type {}, need a 2D or 3D one", cell_.name));
  }
  if (cell_.dimension == 2) divisions_[2] = 1;
  pattern_ = brick_nodes(cell_);
  for (int d = 0; d < cell_.dimension; ++d) {
    double const steps = static_cast<double>(cell_.order) * divisions[d], length = upper[d] - lower[d];
    double const resolution = 1e-15 * std::max(std::abs(lower[d]), std::abs(upper[d]));
    if (divisions[d] < 1 || !std::isfinite(length) || length / steps <= resolution) {
      throw InvalidArgument(fmt::format(
          "trowel::box_mesh: got {} divisions from {} to {} along {}, need one or more of a finite, "
          "positive length",
          divisions[d], lower[d], upper[d], "xyz"[d]));
    }
  }
}

detail::MeshSize detail::Box::size(Bricks const& bricks) const {
  auto cells = static_cast<double>(pattern_.size());
  double nodes = 1;
  for (int d = 0; d < cell_.dimension; ++d) {
    cells *= bricks.count[d];
    nodes *= static_cast<double>(cell_.order) * bricks.count[d] + 1;
  }
  return {cell_.dimension, cells, nodes, cells * cell_.node_count()};
}

Lattice detail::Box::points(Bricks const& bricks) const {
  Lattice extents = {1, 1, 1};
  for (int d = 0; d < cell_.dimension; ++d) extents[d] = cell_.order * bricks.count[d] + 1;
  return extents;
}

Mesh detail::Box::mesh(Bricks const& bricks) const {
  MeshSize const counts = size(bricks);
  int const dimension = cell_.dimension;
  std::vector<ElementBlock> blocks = {{type_}, {cell_.facet_type}};
  std::vector<double> coordinates;
  if (counts.cells == 0) return {Unchecked{}, dimension, coordinates, blocks, box_groups(dimension)};

  Lattice const extents = points(bricks);
  coordinates.reserve(static_cast<std::size_t>(counts.nodes) * dimension);
  for_each_in_lattice(extents, [&](Lattice const& at) {
    for (int d = 0; d < dimension; ++d) {
      double const order = cell_.order, step = order * bricks.first[d] + at[d], last = order * divisions_[d];
      coordinates.push_back(step == last ? upper_[d] : lower_[d] + (upper_[d] - lower_[d]) * step / last);
    }
  });

  std::vector<int>& nodes = blocks[0].nodes;
  nodes.reserve(static_cast<std::size_t>(counts.cell_nodes));
  blocks[0].groups.assign(static_cast<std::size_t>(counts.cells), 1);
  auto const number = [&](Lattice const& at) { return at[0] + extents[0] * (at[1] + extents[1] * at[2]); };
  for_each_in_lattice(bricks.count, [&](Lattice const& brick) {
    Lattice const in_box = {bricks.first[0] + brick[0], bricks.first[1] + brick[1],
                            bricks.first[2] + brick[2]};
    for (auto const& places : pattern_) {
      for (Lattice const& place : places) nodes.push_back(cell_.order * number(brick) + number(place));
      add_box_sides(cell_, &nodes[nodes.size() - places.size()], places, in_box, divisions_, blocks[1]);
    }
  });
  if (lacks_centres()) drop_unused_nodes(coordinates.size() / dimension, dimension, coordinates, blocks);
  return {Unchecked{}, dimension, std::move(coordinates), std::move(blocks), box_groups(dimension)};
}

std::vector<std::int64_t> detail::Box::cell_numbers(Bricks const& bricks) const {
  auto const per_brick = static_cast<std::int64_t>(pattern_.size());
  std::vector<std::int64_t> numbers;
  numbers.reserve(static_cast<std::size_t>(size(bricks).cells));
  for_each_in_lattice(bricks.count, [&](Lattice const& at) {
    std::int64_t brick = 0;
    for (int d = 2; d >= 0; --d) brick = brick * divisions_[d] + bricks.first[d] + at[d];
    for (int i = 0; i < per_brick; ++i) numbers.push_back(brick * per_brick + i);
  });
  return numbers;
}

std::vector<std::int64_t> detail::Box::node_numbers(Bricks const& bricks) const {
  std::vector<std::int64_t> numbers;
  if (size(bricks).cells == 0) return numbers;
  std::int64_t const order = cell_.order, nx = divisions_[0], ny = divisions_[1];
  // Without the centres of faces and cells, a point of the lattice is a node if at most one index is odd.
  std::int64_t const full_row = order * nx + 1, thin_row = nx + 1;
  std::int64_t const even_plane = (ny + 1) * full_row + ny * thin_row, odd_plane = (ny + 1) * thin_row;
  for_each_in_lattice(points(bricks), [&](Lattice const& at) {
    std::int64_t const i = order * bricks.first[0] + at[0], j = order * bricks.first[1] + at[1],
                       k = order * bricks.first[2] + at[2];
    if (!lacks_centres()) {
      numbers.push_back(i + full_row * (j + (order * ny + 1) * k));
    } else if (i % 2 + j % 2 + k % 2 <= 1) {
      std::int64_t const planes = (k + 1) / 2 * even_plane + k / 2 * odd_plane;
      std::int64_t const rows = j / 2 * thin_row + (k % 2 == 0 ? (j + 1) / 2 * full_row : 0);
      numbers.push_back(planes + rows + (j % 2 + k % 2 == 0 ? i : i / 2));
    }
  });
  return numbers;
}

Mesh box_mesh(CellType type, Lattice divisions, std::array<double, 3> lower, std::array<double, 3> upper) {
  detail::Box const box(type, divisions, lower, upper);
  detail::check_mesh_fits("trowel::box_mesh: the box", box.size(box.all()));
  return box.mesh(box.all());
}
}  // namespace trowel
