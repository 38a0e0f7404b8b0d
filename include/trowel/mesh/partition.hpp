// Ways to make a DistributedMesh. All are collective, and throw on every rank or on none. The global numbers
// and the coordinates are, bit for bit, those that the same calls give a Mesh, whatever the number of ranks.
#pragma once
#include <trowel/mesh/distributed_mesh.hpp>

#include <array>

namespace trowel {
/// Spreads `refine(mesh, levels)` over the ranks, in parts of equal size with few faces between them.
///
/// Only rank 0's `mesh` is read; the others may pass `std::nullopt`. Rank 0 refines it until there are enough
/// cells to share evenly, and cuts it with METIS. The other levels are made in parallel. With fewer cells
/// than ranks, the last ranks get none. On several ranks, nodes and markers that are on no cell are dropped.
///
/// \throws InvalidArgument if rank 0 has no mesh, and as `refine` does.
/// \throws Error on several ranks if Trowel was built without METIS.
DistributedMesh partition(Communicator const& communicator, std::optional<Mesh> const& mesh, int levels = 0);

/// Sends cell c of rank 0's `mesh` to the rank `cell_owners[c]`. Only rank 0's arguments are read.
/// \throws InvalidArgument if rank 0 has no mesh, or `cell_owners` does not name a rank for each cell.
DistributedMesh distribute(Communicator const& communicator, std::optional<Mesh> const& mesh,
                           std::vector<int> const& cell_owners);

/// A box, of which each rank makes a smaller box of whole bricks. Only those need fit 32 bits and memory.
DistributedMesh box_mesh(Communicator const& communicator, CellType type, std::array<int, 3> divisions,
                         std::array<double, 3> lower = {0, 0, 0}, std::array<double, 3> upper = {1, 1, 1});

/// Each rank refines its own cells, and owns their children. The ghost layer is again one cell thick.
DistributedMesh refine(DistributedMesh const& mesh, int levels = 1);
}  // namespace trowel
