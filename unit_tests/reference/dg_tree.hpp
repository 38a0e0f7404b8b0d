// A 2:1 balanced tree as a set of cells with integer coordinates.
#pragma once
#include <array>
#include <set>
#include <vector>

namespace trowel::reference::dg {
using Point = std::array<double, 3>;

struct Cell {
  int level;
  std::array<int, 3> index;

  bool operator<(Cell const& b) const { return level != b.level ? level < b.level : index < b.index; }
};

struct Interface {
  int left, right, axis;
};

struct Boundary {
  int element, face;
};

struct Mortar {
  int large, face;
  std::array<int, 4> small;
};

/// Elements in Z order; faces in the order of their left, only or large element.
struct Mesh {
  int dimension = 0;
  std::vector<int> levels;
  std::vector<double> edges;
  std::vector<Point> centers;
  std::vector<Interface> interfaces;
  std::vector<Boundary> boundaries;
  std::vector<Mortar> mortars;
};

class Tree {
 public:
  Tree(int dimension, Point lower, double edge, std::array<bool, 3> periodic, int level);

  void refine(Point box_lower, Point box_upper);

  /// A mark for each element: 1 to refine, -1 to coarsen.
  void adapt(std::vector<int> const& marks);

  Mesh mesh() const;

 private:
  Cell child(Cell const& cell, int which) const;
  void split(Cell const& cell);
  void balance();
  void list(Cell const& cell, std::vector<Cell>& cells) const;
  std::vector<Cell> in_order() const;
  /// The leaves that touch `face` of `cell` from outside.
  std::vector<Cell> neighbors(Cell const& cell, int face) const;
  void list_touching(Cell const& cell, int face, std::vector<Cell>& cells) const;
  bool has_neighbor_above(Cell const& cell, int level) const;
  Point center(Cell const& cell) const;

  int dimension_;
  Point lower_;
  double edge_;
  std::array<bool, 3> periodic_;
  std::set<Cell> leaves_;
};
}  // namespace trowel::reference::dg
