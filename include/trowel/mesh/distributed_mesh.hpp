#pragma once
#include <trowel/distributed/communicator.hpp>
#include <trowel/mesh/geometry.hpp>
#include <trowel/mesh/mesh.hpp>
#include <trowel/mesh/topology.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace trowel {
namespace detail::mesh {
struct Part;
}

/// How a rank's cells and nodes lie in the whole mesh. Global numbers are 0 or more, and may have gaps.
struct GlobalNumbers {
  /// For each node. Ranks that hold the same node give it the same number.
  std::vector<std::int64_t> nodes{};

  /// For each cell. If no rank gives any, the cells of rank 0 come first, then those of rank 1, and so on.
  std::vector<std::int64_t> cells{};

  /// The rank that owns each cell. Empty if this rank owns them all.
  std::vector<int> cell_owners{};
};

/// One rank's part of a mesh: the cells that it owns, and as ghosts all others that share a vertex with one
/// of them. So every cell round a vertex, an edge or a face of an owned cell is at hand. A cell has the same
/// nodes, in the same order, on all ranks that hold it.
///
/// It never changes, and its copies share their arrays. Its communicator must outlive it.
class DistributedMesh {
 public:
  /// All of `mesh`, on this process alone. Needs no MPI.
  explicit DistributedMesh(Mesh mesh);

  /// Collective. The caller's own partition, with any ghost layer or none. Its cells, nodes and markers keep
  /// their places in `local()`; the ghosts that are missing are fetched, and follow them. A marker need only
  /// be given by the owner of one cell that it lies on.
  ///
  /// \param local  this rank's cells, or `std::nullopt` if it has none
  /// \throws InvalidArgument on every rank if an extent or a number is wrong, or the ranks contradict each
  /// other about a cell's owner or nodes, a node's place, a group's name, the dimension or the order.
  DistributedMesh(Communicator const& communicator, std::optional<Mesh> const& local, GlobalNumbers numbers);

  /// For Trowel's own use, like `part()`.
  explicit DistributedMesh(std::shared_ptr<detail::mesh::Part const> part) : part_(std::move(part)) {}

  Communicator const& communicator() const;

  /// The owned and the ghost cells, the markers on them, and the groups of the whole mesh. It has no cell and
  /// no node on a rank that was left without any. Except in the caller's own partition and its
  /// refinements, the owned cells come first, in blocks of their own and by ascending global number.
  Mesh const& local() const;

  /// For each cell of `local()`.
  std::vector<int> const& cell_owners() const;
  std::vector<std::int64_t> const& global_cells() const;

  /// For each node of `local()`.
  std::vector<std::int64_t> const& global_nodes() const;

  bool owns(int cell) const { return cell_owners()[cell] == communicator().rank(); }
  int owned_cell_count() const;
  std::int64_t global_cell_count() const;

  detail::mesh::Part const& part() const { return *part_; }

 private:
  std::shared_ptr<detail::mesh::Part const> part_;
};

/// A mesh of some cells of another.
struct Submesh {
  Mesh mesh;

  /// The number that each of its cells and nodes has in the other mesh.
  std::vector<int> cells, nodes;
};

/// The owned cells of `mesh.local()`, in their order, as for a piece of a PVTU file. Sends no message.
Submesh owned_part(DistributedMesh const& mesh);

// The calls below are collective. They are about the whole mesh, and otherwise like those for a Mesh.

double measure(DistributedMesh const& mesh);
double measure(DistributedMesh const& mesh, int tag);
BoundingBox bounding_box(DistributedMesh const& mesh);

/// The sides of the cells of `mesh.local()`, ghosts included, that lie on the boundary of the whole mesh.
/// `boundary_facets(mesh.local())` would add the far side of the ghost layer.
std::vector<Facet> boundary_facets(DistributedMesh const& mesh);

/// The facets of a group among the sides of `mesh.local()`. One between two cells is given as a side of the
/// cell with the lower global number, so those of owned cells count each facet of the whole group once.
std::vector<Facet> group_facets(DistributedMesh const& mesh, int tag);
}  // namespace trowel
