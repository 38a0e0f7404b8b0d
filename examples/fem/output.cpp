// Every node of the space is a point of the file. Simplices are VTK's cells of their order; a quadrilateral
// or a hexahedron of order p is cut into p linear ones along each axis, which every reader can show.
#include <fem/solver.hpp>
#include <trowel/io.hpp>

namespace trowel::examples {
namespace {
/// The nodes of the pieces of one cell.
std::vector<int> piece_nodes(basis::ReferenceCell const& piece, int order) {
  std::vector<int> nodes;
  int const width = order + 1, layers = piece.dimension == 3 ? order : 1;
  bool const is_whole = basis::is_simplex(piece.shape);
  for (int k = 0; k < (is_whole ? 1 : order * order * layers); ++k) {
    int const first = k % order + width * (k / order % order + width * (k / order / order));
    for (int i = 0; i < piece.node_count(); ++i) {
      auto const& x = piece.nodes[i];
      nodes.push_back(is_whole ? i : first + (x[0] > 0) + width * ((x[1] > 0) + width * (x[2] > 0)));
    }
  }
  return nodes;
}
}  // namespace

void write_solution(std::string const& path, FemSolution const& solution) {
  Queue const queue;
  fem::SpaceBase const& space = solution.space;
  std::vector<VtkCells> cells;
  std::vector<int> groups;
  for (ElementBlock const& block : space.mesh().cells()) {
    basis::Shape const shape = basis::reference_cell(block.type).shape;
    ElementBlock pieces{basis::is_simplex(shape) && space.order() == 2 ? basis::quadratic_type(shape)
                                                                       : basis::linear_type(shape)};
    std::vector<int> const local = piece_nodes(basis::reference_cell(pieces.type), space.order());
    std::vector<int> const nodes = to_host(queue, space.cell_nodes(static_cast<int>(cells.size())));
    std::size_t const stride = nodes.size() / block.size();
    for (int c = 0; c < block.size(); ++c) {
      for (int i : local) pieces.nodes.push_back(nodes[c * stride + i]);
      groups.insert(groups.end(), local.size() / pieces.nodes_per_element(), block.groups[c]);
    }
    cells.push_back(vtk_cells(pieces));
  }
  // ParaView warps only by vectors of three.
  std::size_t const given = space.components(), written = given == 1 ? 1 : 3;
  std::vector<double> u(space.node_count() * written);
  for (std::size_t k = 0; k < solution.u.size(); ++k) u[k / given * written + k % given] = solution.u[k];
  write_vtu(path, space.mesh().dimension(), space.node_coordinates(queue), cells,
            {{"u", u, static_cast<int>(written)}}, {{"group", groups}});
}
}  // namespace trowel::examples
