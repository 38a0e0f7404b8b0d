#pragma once
#include <trowel/mesh.hpp>

namespace trowel::test {
inline constexpr CellType cell_types[] = {CellType::tri3,  CellType::tri6, CellType::quad4, CellType::quad8,
                                          CellType::quad9, CellType::tet4, CellType::tet10, CellType::hex8,
                                          CellType::hex20, CellType::hex27};

/// Moves each node by `move(x)`.
template <class Move>
Mesh moved(Mesh const& mesh, Move const& move) {
  std::vector<double> coordinates = mesh.coordinates();
  for (std::size_t k = 0; k < coordinates.size(); k += mesh.dimension()) move(&coordinates[k]);
  return mesh.with_coordinates(coordinates);
}

/// The unit square as a clockwise quadrilateral on the left and two triangles on the right.
inline Mesh mixed_square() {
  return Mesh(2, {0, 0, 0.25, 0, 1, 0, 0, 1, 0.25, 1, 1, 1, 9, 9},
              {{CellType::quad4, {0, 3, 4, 1}, {5}},
               {CellType::line2, {4, 1, 2, 5}, {1, 2}, {{1, 1}}},
               {CellType::tri3, {1, 2, 5, 1, 5, 4}, {6, 0}, {{0, 5}}},
               {CellType::point, {5}, {1}}},
              {{2, 5, "steel"}, {1, 7, "empty"}});
}
}  // namespace trowel::test
