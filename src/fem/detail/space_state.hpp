#pragma once
#include <fem/detail/element.hpp>
#include <trowel/distributed/distributed_scatter.hpp>
#include <trowel/fem/space.hpp>
#include <trowel/mesh/topology.hpp>

#include <optional>

namespace trowel::fem::detail {
struct SpaceBlock {
  Element element, geometry;
  int first_cell, count;
  Span<int const> nodes, geometry_nodes, groups;
};

struct SpaceState {
  Mesh mesh;
  Communicator communicator;
  std::optional<DistributedMesh> partition;  ///< on several ranks
  int order;
  int ghost_nodes = 0;
  Unknowns unknowns{};
  std::vector<SpaceBlock> blocks{};
  Span<double> coordinates{};

  std::int64_t first_unknown = 0, global_size = 0;
  Span<std::int64_t const> ghost_unknowns{};
  /// On several ranks: from a vector of the owned unknowns to one of the ghosts.
  std::shared_ptr<DistributedScatter> halo{};

  int local_nodes() const { return unknowns.owned_nodes + ghost_nodes; }
};

[[noreturn]] void refuse_space(std::string const& cause);

/// The nodes of `block` in the order of its geometry's Element.
std::vector<int> geometry_nodes(ElementBlock const& block);

inline int owned_count(Numbering const& numbering) {
  return numbering.node_count - static_cast<int>(numbering.ghosts.size());
}

/// Numbers the nodes of a space of `order` in the order of their first use.
Numbering number_nodes(Mesh const& mesh, int order);

// The calls below are collective.

/// The owned nodes in the order of their first use, and then the ghosts by their global number.
Numbering number_across_ranks(DistributedMesh const& mesh, int order);

/// Checks the caller's numbering against the other ranks', and adds the ghost cells that it lacks.
Numbering complete_numbering(Queue const& queue, DistributedMesh const& mesh, int order, Numbering numbering);

/// Gives `space` its global numbers and its halo.
void connect_ranks(Queue const& queue, SpaceState& space, std::vector<std::int64_t> const& ghost_nodes);

/// \throws InvalidArgument unless `region` is of facets.
std::vector<Facet> facets_of(SpaceState const& space, Region const& region);

/// The group that `region` names; not for the whole boundary. Sends no message.
PhysicalGroup const& group_of(Mesh const& mesh, Region const& region);
}  // namespace trowel::fem::detail
