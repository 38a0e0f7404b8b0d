// Every node of the space is a point of the file. Simplices are VTK's cells of their order; a quadrilateral
// or a hexahedron of order p is cut into p linear ones along each axis, which every reader can show.
#include <common/ranks.hpp>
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

/// The pieces of this rank's own cells, on the nodes of the space, and the group of each piece.
std::pair<std::vector<ElementBlock>, std::vector<int>> owned_pieces(FemSolution const& solution) {
  fem::SpaceBase const& space = solution.space;
  std::vector<ElementBlock> blocks;
  std::vector<int> groups;
  int cell = 0;
  for (int b = 0; b < static_cast<int>(space.mesh().cells().size()); ++b) {
    ElementBlock const& block = space.mesh().cells()[b];
    basis::Shape const shape = basis::reference_cell(block.type).shape;
    ElementBlock pieces{basis::is_simplex(shape) && space.order() == 2 ? basis::quadratic_type(shape)
                                                                       : basis::linear_type(shape)};
    std::vector<int> const local = piece_nodes(basis::reference_cell(pieces.type), space.order());
    std::vector<int> const nodes = to_host(Queue(), space.cell_nodes(b));
    std::size_t const stride = nodes.size() / block.size();
    for (int c = 0; c < block.size(); ++c) {
      if (!solution.mesh.owns(cell++)) continue;
      for (int i : local) pieces.nodes.push_back(nodes[c * stride + i]);
      groups.insert(groups.end(), local.size() / pieces.nodes_per_element(), block.groups[c]);
    }
    if (!pieces.nodes.empty()) blocks.push_back(std::move(pieces));
  }
  return {std::move(blocks), std::move(groups)};
}
}  // namespace

void write_solution(std::string const& path, FemSolution const& solution) {
  fem::SpaceBase const& space = solution.space;
  auto [blocks, groups] = owned_pieces(solution);

  // The file's points are the nodes of these cells. ParaView warps only by vectors of three.
  std::size_t const dimension = space.mesh().dimension(), given = space.components(),
                    written = given == 1 ? 1 : 3;
  std::vector<double> const all_coordinates = space.node_coordinates(Queue(), fem::Ghosts::with);
  std::vector<int> points(all_coordinates.size() / dimension, -1);
  std::vector<double> coordinates, u;
  std::vector<VtkCells> cells;
  for (ElementBlock& block : blocks) {
    for (int& node : block.nodes) {
      if (points[node] < 0) {
        points[node] = static_cast<int>(u.size() / written);
        for (std::size_t d = 0; d < dimension; ++d)
          coordinates.push_back(all_coordinates[node * dimension + d]);
        for (std::size_t c = 0; c < written; ++c) u.push_back(c < given ? solution.u[node * given + c] : 0);
      }
      node = points[node];
    }
    cells.push_back(vtk_cells(block));
  }
  std::vector<VtkField> const point_data = {{"u", u, static_cast<int>(written)}},
                              cell_data = {{"group", groups}};
  if (writes_one_vtu(space.communicator(), path)) {
    write_vtu(path, space.mesh().dimension(), coordinates, cells, point_data, cell_data);
  } else {
    write_pvtu(space.communicator(), pvtu_path(path), space.mesh().dimension(), coordinates, cells,
               point_data, cell_data);
  }
}
}  // namespace trowel::examples
