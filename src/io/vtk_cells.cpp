// VTK's types and orders of nodes.
#include <mesh/detail/elements.hpp>
#include <trowel/io/vtu.hpp>

#include <numeric>

namespace trowel {
VtkCells vtk_cells(ElementBlock const& block) {
  // In the order of CellType.
  constexpr std::uint8_t types[] = {1, 3, 21, 5, 22, 9, 23, 28, 10, 24, 12, 25, 29};
  basis::ReferenceCell const& cell = basis::reference_cell(block.type);
  std::vector<int> order(cell.node_count());
  std::iota(order.begin(), order.end(), 0);
  if (block.type == CellType::tet10) std::swap(order[8], order[9]);
  if (cell.shape == basis::Shape::hexahedron) {
    order = {0,  1,  2,  3,  4,  5,  6,  7,  8,  11, 13, 9,  16, 18,
             19, 17, 10, 12, 14, 15, 22, 23, 21, 24, 20, 25, 26};
    order.resize(cell.node_count());
  }
  VtkCells cells{static_cast<VtkType>(types[static_cast<int>(block.type)]), cell.node_count(), {}};
  cells.points.reserve(block.nodes.size());
  detail::for_each_element(block, [&](int, int const* nodes) {
    for (int i : order) cells.points.push_back(nodes[i]);
  });
  return cells;
}
}  // namespace trowel
