#pragma once
#include <trowel/mesh/distributed_mesh.hpp>

namespace trowel::test {
/// Collective. Expects `mesh` to be `whole` spread over the ranks: the same numbers, bits and groups, one
/// owner for each cell, and exactly the ghosts at the owned cells' vertices, or at least those.
void expect_parts_of(Mesh const& whole, DistributedMesh const& mesh, bool may_have_more_ghosts = false);

/// The most cells that a rank owns, over the mean.
double imbalance(DistributedMesh const& mesh);
}  // namespace trowel::test
