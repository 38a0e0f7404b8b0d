#pragma once
#include <trowel/io/vtu.hpp>
#include <trowel/mesh/distributed_mesh.hpp>

namespace trowel {
/// Collective. Writes a grid that is spread over ranks: each rank's own cells as by `write_vtu`, and the file
/// `path` that lists these pieces. For f.pvtu they are f_0.vtu, f_1.vtu and so on, beside it.
///
/// A rank may have no cells. No file is replaced before every rank has written its piece.
/// \throws as `write_vtu` does, on all ranks; InvalidArgument also if the ranks' fields differ, or `path`
/// ends in .vtu.
void write_pvtu(Communicator const& communicator, std::string const& path, int dimension,
                std::vector<double> const& coordinates, std::vector<VtkCells> const& cells,
                std::vector<VtkField> const& point_data = {}, std::vector<VtkField> const& cell_data = {});

/// The same, for the cells of `mesh`. The fields are on all nodes and cells of `mesh.local()`, of which the
/// ghosts are left out.
void write_pvtu(std::string const& path, DistributedMesh const& mesh,
                std::vector<VtkField> const& point_data = {}, std::vector<VtkField> const& cell_data = {});
}  // namespace trowel
