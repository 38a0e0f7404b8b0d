#include <reference/dg_tree.hpp>

#include <cmath>
#include <map>

namespace trowel::reference::dg {
namespace {
Cell parent_of(Cell const& cell) {
  return {cell.level - 1, {cell.index[0] / 2, cell.index[1] / 2, cell.index[2] / 2}};
}
}  // namespace

Tree::Tree(int dimension, Point lower, double edge, std::array<bool, 3> periodic, int level)
    : dimension_(dimension), lower_(lower), edge_(edge), periodic_(periodic), leaves_{Cell{0, {}}} {
  for (int pass = 0; pass < level; ++pass) {
    for (Cell const& cell : in_order()) split(cell);
  }
}

Cell Tree::child(Cell const& cell, int which) const {
  Cell result{cell.level + 1, {}};
  for (int k = 0; k < dimension_; ++k) result.index[k] = 2 * cell.index[k] + (which >> k & 1);
  return result;
}

void Tree::split(Cell const& cell) {
  leaves_.erase(cell);
  for (int which = 0; which < 1 << dimension_; ++which) leaves_.insert(child(cell, which));
}

void Tree::list(Cell const& cell, std::vector<Cell>& cells) const {
  if (leaves_.count(cell) != 0) return cells.push_back(cell);
  for (int which = 0; which < 1 << dimension_; ++which) list(child(cell, which), cells);
}

std::vector<Cell> Tree::in_order() const {
  std::vector<Cell> cells;
  list({0, {}}, cells);
  return cells;
}

void Tree::list_touching(Cell const& cell, int face, std::vector<Cell>& cells) const {
  if (leaves_.count(cell) != 0) return cells.push_back(cell);
  for (int which = 0; which < 1 << dimension_; ++which) {
    if ((which >> face / 2 & 1) == face % 2) list_touching(child(cell, which), face, cells);
  }
}

std::vector<Cell> Tree::neighbors(Cell const& cell, int face) const {
  int const axis = face / 2, count = 1 << cell.level, index = cell.index[axis] + (face % 2 == 1 ? 1 : -1);
  if (!periodic_[axis] && (index < 0 || index == count)) return {};
  Cell other = cell;
  other.index[axis] = (index + count) % count;
  for (Cell above = other; above.level >= 0; above = parent_of(above)) {
    if (leaves_.count(above) != 0) return {above};
  }
  std::vector<Cell> cells;
  list_touching(other, face ^ 1, cells);
  return cells;
}

bool Tree::has_neighbor_above(Cell const& cell, int level) const {
  for (int face = 0; face < 2 * dimension_; ++face) {
    for (Cell const& other : neighbors(cell, face)) {
      if (other.level > level) return true;
    }
  }
  return false;
}

void Tree::balance() {
  for (std::size_t before = 0; before != leaves_.size();) {
    before = leaves_.size();
    for (Cell const& cell : in_order()) {
      if (has_neighbor_above(cell, cell.level + 1)) split(cell);
    }
  }
}

Point Tree::center(Cell const& cell) const {
  Point x{};
  for (int k = 0; k < dimension_; ++k)
    x[k] = lower_[k] + std::ldexp(edge_, -cell.level) * (cell.index[k] + 0.5);
  return x;
}

void Tree::refine(Point box_lower, Point box_upper) {
  for (Cell const& cell : in_order()) {
    Point const x = center(cell);
    int inside = 0;
    for (int k = 0; k < dimension_; ++k) inside += box_lower[k] < x[k] && x[k] < box_upper[k];
    if (inside == dimension_) split(cell);
  }
  balance();
}

void Tree::adapt(std::vector<int> const& marks) {
  auto const cells = in_order();
  for (std::size_t e = 0; e < cells.size(); ++e) {
    if (marks[e] == 1) split(cells[e]);
  }
  balance();

  std::map<Cell, int> willing_children;
  for (std::size_t e = 0; e < cells.size(); ++e) {
    Cell const& cell = cells[e];
    if (marks[e] == -1 && cell.level > 0 && leaves_.count(cell) != 0 &&
        !has_neighbor_above(cell, cell.level)) {
      ++willing_children[parent_of(cell)];
    }
  }
  for (auto const& [parent, count] : willing_children) {
    if (count < 1 << dimension_) continue;
    for (int which = 0; which < count; ++which) leaves_.erase(child(parent, which));
    leaves_.insert(parent);
  }
}

Mesh Tree::mesh() const {
  auto const cells = in_order();
  std::map<Cell, int> number;
  for (Cell const& cell : cells) number.emplace(cell, static_cast<int>(number.size()));

  Mesh mesh;
  mesh.dimension = dimension_;
  for (Cell const& cell : cells) {
    int const element = number.at(cell);
    mesh.levels.push_back(cell.level);
    mesh.edges.push_back(std::ldexp(edge_, -cell.level));
    mesh.centers.push_back(center(cell));
    for (int face = 0; face < 2 * dimension_; ++face) {
      auto const others = neighbors(cell, face);
      if (others.empty()) {
        mesh.boundaries.push_back({element, face});
      } else if (others.size() > 1) {
        mesh.mortars.push_back({element, face, {-1, -1, -1, -1}});
        for (std::size_t s = 0; s < others.size(); ++s)
          mesh.mortars.back().small.at(s) = number.at(others[s]);
      } else if (face % 2 == 1 && (dimension_ == 1 || others[0].level == cell.level)) {
        mesh.interfaces.push_back({element, number.at(others[0]), face / 2});
      }
    }
  }
  return mesh;
}
}  // namespace trowel::reference::dg
