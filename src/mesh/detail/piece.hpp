#pragma once
#include <trowel/mesh/distributed_mesh.hpp>

#include <vector>

namespace trowel::detail::mesh {
/// Some cells of the whole mesh, and where they lie in it.
struct Piece {
  Mesh mesh;
  GlobalNumbers numbers;
};

/// The numbers of a mesh that is whole.
GlobalNumbers own_numbers(Mesh const& mesh, std::vector<int> cell_owners);

/// The part `submesh` of a mesh that has `numbers`.
Piece piece_of(Submesh submesh, GlobalNumbers const& numbers);

/// A message that holds all of `piece`.
std::vector<char> pack(Piece const& piece);
Piece unpack(std::vector<char> const& message);
}  // namespace trowel::detail::mesh
