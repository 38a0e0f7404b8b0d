#pragma once
#include <trowel/mesh/mesh.hpp>

#include <vector>

namespace trowel::detail::mesh {
/// The part, of `parts`, of each cell. Parts are of equal size, with few facets between them.
std::vector<int> metis_parts(Mesh const& mesh, int parts);
}  // namespace trowel::detail::mesh
