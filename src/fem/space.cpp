#include <fem/detail/space_state.hpp>
#include <trowel/distributed/detail/collectives.hpp>
#include <trowel/fem/detail/batch.hpp>
#include <trowel/mesh/geometry.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace trowel::fem {
namespace detail {
struct CoordinatesKernel {
  static constexpr char const* label = "trowel::fem::set_coordinates";
  double const* from;
  double* to;
  std::size_t dimension, node_stride, axis_stride;

  KOKKOS_FUNCTION void operator()(std::int64_t node) const {
    for (std::size_t d = 0; d < dimension; ++d)
      to[node * dimension + d] = from[node * node_stride + d * axis_stride];
  }
};

void refuse_space(std::string const& cause) { throw InvalidArgument("trowel::fem::Space: " + cause); }

namespace {
void check_order(Mesh const& mesh, int dimension, int order) {
  if (mesh.dimension() != dimension)
    refuse_space(
        fmt::format("a space of dimension {} got a mesh of dimension {}", dimension, mesh.dimension()));
  for (ElementBlock const& block : mesh.cells()) {
    basis::ReferenceCell const& cell = basis::reference_cell(block.type);
    int const most = basis::is_simplex(cell.shape) ? 2 : 4;
    if (order < 1 || order > most)
      refuse_space(fmt::format("got order {}, need 1 to {} on {} cells", order, most, cell.name));
  }
}

/// On several ranks a numbering may end early, before ghost cells.
void check_numbering(Mesh const& mesh, int order, Numbering const& numbering, bool is_distributed) {
  auto const fits = [&](std::size_t given, std::size_t all) {
    return is_distributed ? given <= all : given == all;
  };
  if (!fits(numbering.cell_nodes.size(), mesh.cells().size())) {
    refuse_space(fmt::format("the numbering has {} blocks, the mesh {}", numbering.cell_nodes.size(),
                             mesh.cells().size()));
  }
  if (numbering.node_count < 0 ||
      numbering.ghosts.size() > static_cast<std::size_t>(is_distributed ? numbering.node_count : 0)) {
    refuse_space(fmt::format("the numbering has {} nodes, and {} ghosts{}", numbering.node_count,
                             numbering.ghosts.size(), is_distributed ? " among them" : " on one rank"));
  }
  std::vector<int> last_cell(numbering.node_count, -1);
  int first_cell = 0;
  for (std::size_t b = 0; b < numbering.cell_nodes.size(); first_cell += mesh.cells()[b++].size()) {
    std::size_t const stride =
        basis::lagrange_nodes(basis::reference_cell(mesh.cells()[b].type).shape, order).size();
    std::vector<int> const& nodes = numbering.cell_nodes[b];
    if (nodes.size() % stride != 0 || !fits(nodes.size(), stride * mesh.cells()[b].size())) {
      refuse_space(fmt::format("block {} of the numbering has {} nodes, need {} for each of {} cells", b,
                               nodes.size(), stride, mesh.cells()[b].size()));
    }
    for (std::size_t k = 0; k < nodes.size(); ++k) {
      int const cell = first_cell + static_cast<int>(k / stride);
      if (nodes[k] < 0 || nodes[k] >= numbering.node_count)
        refuse_space(
            fmt::format("cell {} has the node {}, outside [0, {})", cell, nodes[k], numbering.node_count));
      if (std::exchange(last_cell[nodes[k]], cell) == cell)
        refuse_space(fmt::format("cell {} has the node {} twice", cell, nodes[k]));
    }
  }
}

/// Numbers the nodes, or completes the caller's numbers. It lists no cells where the mesh's own numbers
/// serve.
Numbering numbering_for(Queue const& queue, SpaceState const& space, Numbering const* given) {
  if (space.partition) {
    return given ? complete_numbering(queue, *space.partition, space.order, *given)
                 : number_across_ranks(*space.partition, space.order);
  }
  if (given) return *given;
  auto const& cells = space.mesh.cells();
  bool const has_mesh_nodes =
      space.order == space.mesh.order() && std::none_of(cells.begin(), cells.end(), [](auto const& block) {
        return Element::of_geometry(block.type).is_serendipity;
      });
  return has_mesh_nodes ? Numbering{space.mesh.node_count(), {}} : number_nodes(space.mesh, space.order);
}

void fill_space(Queue const& queue, SpaceState& space, int dimension, int components, Numbering const* given,
                Ordering ordering) {
  using trowel::detail::distributed::all_or_none;
  all_or_none(space.communicator, "trowel::fem::Space", [&] {
    check_order(space.mesh, dimension, space.order);
    if (given) check_numbering(space.mesh, space.order, *given, space.partition.has_value());
  });
  Numbering const numbering = numbering_for(queue, space, given);
  if (int const most = space.communicator.max(numbering.node_count);
      most > std::numeric_limits<int>::max() / components)
    refuse_space(fmt::format("{} nodes of {} components pass 32 bits", most, components));

  int const owned = owned_count(numbering);
  space.ghost_nodes = numbering.node_count - owned;
  space.unknowns = ordering == Ordering::by_node ? Unknowns{components, components, 1, owned}
                                                 : Unknowns{components, 1, owned, owned};
  space.coordinates = to_device(queue, "trowel::fem::coordinates", space.mesh.coordinates());
  int first = 0;
  for (ElementBlock const& block : space.mesh.cells()) {
    auto const geometry = Element::of_geometry(block.type);
    auto const corners = to_device(queue, "trowel::fem::geometry_nodes", geometry_nodes(block));
    auto const nodes = numbering.cell_nodes.empty() ? corners
                                                    : to_device(queue, "trowel::fem::nodes",
                                                                numbering.cell_nodes[space.blocks.size()]);
    space.blocks.push_back({{geometry.shape, space.order},
                            geometry,
                            first,
                            block.size(),
                            nodes,
                            corners,
                            to_device(queue, "trowel::fem::groups", block.groups)});
    first += block.size();
  }
  connect_ranks(queue, space, numbering.ghosts);
}
}  // namespace
}  // namespace detail

using detail::refuse_space;

SpaceBase::SpaceBase(Queue const& queue, Mesh const& mesh, int dimension, int order, int components,
                     Numbering const* numbering, Ordering ordering)
    : state_(std::make_shared<detail::SpaceState>(detail::SpaceState{mesh, {}, {}, order})) {
  detail::fill_space(queue, *state_, dimension, components, numbering, ordering);
}

SpaceBase::SpaceBase(Queue const& queue, DistributedMesh const& mesh, int dimension, int order,
                     int components, Numbering const* numbering, Ordering ordering)
    : state_(std::make_shared<detail::SpaceState>(
          detail::SpaceState{mesh.local(), mesh.communicator(), {}, order})) {
  if (mesh.communicator().size() > 1) state_->partition = mesh;
  detail::fill_space(queue, *state_, dimension, components, numbering, ordering);
}

Mesh const& SpaceBase::mesh() const { return state_->mesh; }
int SpaceBase::order() const { return state_->order; }
int SpaceBase::components() const { return state_->unknowns.components; }
int SpaceBase::node_count() const { return state_->unknowns.owned_nodes; }
Communicator const& SpaceBase::communicator() const { return state_->communicator; }
std::int64_t SpaceBase::first_unknown() const { return state_->first_unknown; }
std::int64_t SpaceBase::global_size() const { return state_->global_size; }
Span<std::int64_t const> SpaceBase::ghost_unknowns() const { return state_->ghost_unknowns; }
int SpaceBase::ghost_count() const { return state_->ghost_nodes * components(); }

int SpaceBase::unknown(int node, int component) const {
  if (node < 0 || node >= state_->local_nodes() || component < 0 || component >= components()) {
    refuse_space(fmt::format("got the component {} of the node {}, need [0, {}) and [0, {})", component, node,
                             components(), state_->local_nodes()));
  }
  return state_->unknowns(node, component);
}

Span<int const> SpaceBase::cell_nodes(int block) const {
  if (block < 0 || block >= static_cast<int>(state_->blocks.size())) {
    refuse_space(fmt::format("got the block {}, outside [0, {})", block, state_->blocks.size()));
  }
  return state_->blocks[block].nodes;
}

std::vector<double> SpaceBase::node_coordinates(Queue const& queue, Ghosts ghosts) const {
  std::size_t const dimension = mesh().dimension();
  std::vector<double> const x = to_host(queue, state_->coordinates);
  std::vector<double> placed(state_->local_nodes() * dimension);
  std::vector<bool> is_placed(state_->local_nodes());
  for (detail::SpaceBlock const& block : state_->blocks) {
    basis::Table const shares = block.geometry.tabulate(block.element.nodes());
    std::vector<int> const nodes = to_host(queue, block.nodes),
                           corners = to_host(queue, block.geometry_nodes);
    for (std::size_t k = 0; k < nodes.size(); ++k) {
      if (is_placed[nodes[k]]) continue;
      is_placed[nodes[k]] = true;
      for (int v = 0; v < shares.functions; ++v) {
        double const share = shares.value(static_cast<int>(k % shares.points), v);
        int const corner = corners[k / shares.points * shares.functions + v];
        for (std::size_t d = 0; d < dimension; ++d)
          placed[nodes[k] * dimension + d] += share * x[corner * dimension + d];
      }
    }
  }
  if (ghosts == Ghosts::without) placed.resize(node_count() * dimension);
  return placed;
}

std::vector<int> SpaceBase::nodes_at_mesh_nodes(Queue const& queue) const {
  std::vector<int> found(mesh().node_count(), -1);
  for (detail::SpaceBlock const& block : state_->blocks) {
    auto const places = detail::places_among(block.geometry.nodes(), block.element.nodes());
    std::size_t const stride = block.element.nodes().size();
    std::vector<int> const nodes = to_host(queue, block.nodes),
                           corners = to_host(queue, block.geometry_nodes);
    for (std::size_t k = 0; k < corners.size(); ++k) {
      std::size_t const place = places[k % places.size()];
      if (place < stride) found[corners[k]] = nodes[k / places.size() * stride + place];
    }
  }
  return found;
}

void SpaceBase::update_ghosts(Queue const& queue, Span<double> const& values) const {
  if (values.extent(0) != static_cast<std::size_t>(size()) + ghost_count()) {
    refuse_space(fmt::format("'{}' has {} values, need {} and {} ghosts", values.label(), values.extent(0),
                             size(), ghost_count()));
  }
  if (!state_->halo) return;
  state_->halo->forward(queue, Span<double const>(values.data(), size()),
                        Span<double>(values.data() + size(), ghost_count()));
}

void SpaceBase::move_nodes(Queue const& queue, Coordinates const& coordinates, Check check) {
  std::size_t const nodes = mesh().node_count(), dimension = mesh().dimension();
  auto const copy_to = [&](Span<double> const& to) {
    detail::launch(queue, nodes,
                   detail::CoordinatesKernel{coordinates.data, to.data(), dimension, coordinates.strides[0],
                                             coordinates.strides[1]});
  };
  auto const check_extents = [&] {
    if (coordinates.extents[0] == nodes && coordinates.extents[1] == dimension) return;
    refuse_space(fmt::format("got {} x {} coordinates, need {} x {}", coordinates.extents[0],
                             coordinates.extents[1], nodes, dimension));
  };
  auto const check_cells = [&] {
    check_extents();
    auto const trial = allocate<double>(queue, "trowel::fem::coordinates", nodes * dimension);
    copy_to(trial);
    auto const before = signed_cell_measures(mesh()),
               after = signed_cell_measures(mesh().with_coordinates(to_host(queue, trial)));
    for (int cell = 0; cell < mesh().cell_count(); ++cell) {
      if ((before[cell] < 0) == (after[cell] < 0)) continue;
      throw InvalidCell(fmt::format("trowel::fem::Space: the new coordinates turn cell {} over", cell), cell);
    }
  };
  if (check == Check::cells) {
    trowel::detail::distributed::all_or_none(communicator(), "trowel::fem::Space::set_coordinates",
                                             check_cells);
  } else {
    check_extents();
  }
  copy_to(state_->coordinates);
}
}  // namespace trowel::fem
