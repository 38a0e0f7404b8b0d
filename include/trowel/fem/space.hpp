#pragma once
#include <trowel/core/queue.hpp>
#include <trowel/mesh/distributed_mesh.hpp>
#include <trowel/mesh/views.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace trowel::fem {
namespace detail {
struct SpaceState;
}  // namespace detail

/// Which index of the unknowns runs fastest.
enum class Ordering {
  by_node,      ///< the components of a node are adjacent
  by_component  ///< all nodes of a component are adjacent, among those of one rank
};

/// A physical group, or the whole boundary. A tag or a name alone stands for a group of facets.
struct Region {
  Region(int facet_tag) : tag(facet_tag) {}
  Region(std::string facet_name) : name(std::move(facet_name)) {}
  Region(char const* facet_name) : name(facet_name) {}
  Region(PhysicalGroup const& group) : dimension(group.dimension), tag(group.tag) {}

  /// The facets that belong to one cell alone, whether marked or not.
  static Region whole_boundary() {
    Region region(0);
    region.is_whole_boundary = true;
    return region;
  }

  int dimension = -1;  ///< -1 for that of the facets
  int tag = 0;
  std::string name;
  bool is_whole_boundary = false;
};

/// The caller's numbering of a space's nodes.
struct Numbering {
  int node_count = 0;

  /// For each of `Mesh::cells()`: cells x nodes, last index fastest, in the order of `basis::lagrange_nodes`.
  /// `rows_of<int>(queue, view)` makes one from a View. Cells that name the same node share its unknowns.
  /// On several ranks it may end before ghost cells, whose numbers then come from their owners.
  std::vector<std::vector<int>> cell_nodes;

  /// On several ranks, the last `ghosts.size()` nodes are copies of other ranks' nodes, and these are their
  /// global numbers, which count through the owned nodes of rank 0, then those of rank 1, and so on. A node's
  /// owner must hold all its cells, as any rank does that owns one of them.
  std::vector<std::int64_t> ghosts{};
};

/// Whether the owned nodes are followed by the ghosts.
enum class Ghosts { without, with };

/// Whether new coordinates are checked.
enum class Check { cells, none };

/// A Space whose dimension and number of components are known only at run time. Copies share their state.
///
/// On several ranks each node has one owner, and a vector holds the owned unknowns. The other nodes of a
/// rank's cells are its ghosts: their numbers follow the owned ones, as do those of their unknowns.
class SpaceBase {
 public:
  /// The mesh as it was given, or its `local()`; set_coordinates does not change it.
  Mesh const& mesh() const;
  int order() const;
  int components() const;
  /// The number of owned nodes.
  int node_count() const;
  /// The number of owned unknowns, those on the boundary included.
  int size() const { return node_count() * components(); }
  /// The index of a component of a node, which may be a ghost. \throws InvalidArgument if there is none.
  int unknown(int node, int component = 0) const;

  Communicator const& communicator() const;
  /// The number of all ranks' unknowns.
  std::int64_t global_size() const;
  /// The owned unknown i has the global number `first_unknown() + i`.
  std::int64_t first_unknown() const;
  /// The number of the ghosts' unknowns.
  int ghost_count() const;
  /// The global number of each unknown from size() on.
  Span<std::int64_t const> ghost_unknowns() const;

  /// Collective. Sets the last ghost_count() of `size() + ghost_count()` values to their owners', as a
  /// product with the matrix needs them. Waits for the messages. \throws InvalidArgument on this rank alone,
  /// before it sends anything, if the extent is wrong.
  void update_ghosts(Queue const& queue, Span<double> const& values) const;

  /// The nodes of the cells of `mesh().cells()[block]`: cells x nodes, last index fastest, in the order of
  /// `basis::lagrange_nodes`.
  Span<int const> cell_nodes(int block) const;

  /// nodes x dimension, last index fastest; 0 for a node that no cell uses. Waits for `queue`.
  std::vector<double> node_coordinates(Queue const& queue, Ghosts ghosts = Ghosts::without) const;

  /// For each node of mesh(), the space's node at its place, which may be a ghost; or -1. Waits for `queue`.
  std::vector<int> nodes_at_mesh_nodes(Queue const& queue) const;

  /// Collective. The owned nodes on a region of any dimension, ascending. Waits for `queue`.
  /// \throws InvalidArgument if the mesh has no such group.
  std::vector<int> nodes_on(Queue const& queue, Region const& region) const;

  /// Moves the mesh's nodes, for this space, its copies and their assemblers. Copies `coordinates`, which is
  /// mesh nodes x dimension, of any layout, and includes the nodes of ghost cells.
  ///
  /// Check::cells is collective, waits for `queue` and tests the cells on the host. Check::none only enqueues
  /// one kernel. \throws InvalidCell if a cell would be tangled, degenerate or turned over; on several ranks
  /// InvalidArgument. \throws InvalidArgument if an extent is wrong.
  template <class View>
  void set_coordinates(Queue const& queue, View const& coordinates, Check check = Check::cells) {
    static_assert(View::rank == 2 && trowel::detail::is_reachable<View>,
                  "trowel::fem::Space::set_coordinates: needs a View of rank 2 that the queue can reach");
    move_nodes(queue,
               {coordinates.data(),
                {coordinates.extent(0), coordinates.extent(1)},
                {coordinates.stride(0), coordinates.stride(1)}},
               check);
  }

  /// For Trowel's own use.
  detail::SpaceState const& state() const { return *state_; }

 protected:
  SpaceBase(Queue const& queue, Mesh const& mesh, int dimension, int order, int components,
            Numbering const* numbering, Ordering ordering);
  SpaceBase(Queue const& queue, DistributedMesh const& mesh, int dimension, int order, int components,
            Numbering const* numbering, Ordering ordering);

 private:
  struct Coordinates {
    double const* data;
    std::size_t extents[2], strides[2];
  };
  void move_nodes(Queue const& queue, Coordinates const& coordinates, Check check);

  std::shared_ptr<detail::SpaceState> state_;
};

/// Continuous Lagrange functions with `Components` components on a mesh of dimension `Dim`: of order 1 or 2
/// on triangles and tetrahedra, and 1 to 4 on quadrilaterals and hexahedra.
///
/// The constructors allocate, and wait for `queue`. They throw InvalidArgument if the dimension, the order or
/// the numbering does not fit the mesh, or the unknowns pass 32 bits.
template <int Dim, int Components = 1>
class Space : public SpaceBase {
  static_assert((Dim == 2 || Dim == 3) && Components >= 1);

 public:
  /// Where the space has the same nodes as the mesh, they keep their numbers. Otherwise they are numbered in
  /// the order in which the cells use them.
  Space(Queue const& queue, Mesh const& mesh, int order, Ordering ordering = Ordering::by_node)
      : SpaceBase(queue, mesh, Dim, order, Components, nullptr, ordering) {}

  Space(Queue const& queue, Mesh const& mesh, int order, Numbering const& numbering,
        Ordering ordering = Ordering::by_node)
      : SpaceBase(queue, mesh, Dim, order, Components, &numbering, ordering) {}

  /// Collective, and throws on all ranks or on none. A node belongs to the owner of its cell with the lowest
  /// global number.
  Space(Queue const& queue, DistributedMesh const& mesh, int order, Ordering ordering = Ordering::by_node)
      : SpaceBase(queue, mesh, Dim, order, Components, nullptr, ordering) {}

  /// The same, with the caller's owners and numbers. Further ghosts may follow the caller's.
  Space(Queue const& queue, DistributedMesh const& mesh, int order, Numbering const& numbering,
        Ordering ordering = Ordering::by_node)
      : SpaceBase(queue, mesh, Dim, order, Components, &numbering, ordering) {}
};
}  // namespace trowel::fem
