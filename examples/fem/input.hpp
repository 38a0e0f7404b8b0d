#pragma once
#include <trowel/io.hpp>
#include <trowel/mesh.hpp>

#include <exception>
#include <functional>

namespace trowel::examples {
/// Runs `work` on rank 0, and throws on all ranks if it fails.
inline void on_first_rank(Communicator const& ranks, std::string const& what,
                          std::function<void()> const& work) {
  std::exception_ptr failure;
  try {
    if (ranks.rank() == 0) work();
  } catch (...) {
    failure = std::current_exception();
  }
  if (ranks.max(failure ? 1 : 0) == 0) return;
  if (failure) std::rethrow_exception(failure);
  throw Error("rank 0 has refused " + what);
}

/// The Gmsh file `path`, or without one a cube. Rank 0 reads it, and all ranks refine their parts.
inline DistributedMesh load_mesh(Communicator const& ranks, std::string const& path, int levels) {
  std::optional<Mesh> coarse;
  on_first_rank(ranks, "the mesh", [&] {
    coarse = path.empty() ? box_mesh(CellType::hex8, {8, 8, 8}) : read_gmsh(path);
  });
  return partition(ranks, coarse, levels);
}
}  // namespace trowel::examples
