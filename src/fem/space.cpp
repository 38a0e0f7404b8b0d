#include <fem/detail/space_state.hpp>
#include <mesh/detail/elements.hpp>
#include <trowel/fem/detail/batch.hpp>
#include <trowel/mesh/geometry.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <set>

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

PhysicalGroup const& group_of(Mesh const& mesh, Region const& region) {
  int const dimension = region.dimension < 0 ? mesh.dimension() - 1 : region.dimension;
  return region.name.empty() ? mesh.group(dimension, region.tag) : mesh.group(dimension, region.name);
}

std::vector<Facet> facets_of(Mesh const& mesh, Region const& region) {
  if (region.is_whole_boundary) return boundary_facets(mesh);
  PhysicalGroup const& group = group_of(mesh, region);
  if (group.dimension != mesh.dimension() - 1) {
    throw InvalidArgument(fmt::format("trowel::fem: the group {} has dimension {}, and is not of facets",
                                      group.tag, group.dimension));
  }
  return group_facets(mesh, group.tag);
}
}  // namespace detail

namespace {
[[noreturn]] void refuse_space(std::string const& cause) {
  throw InvalidArgument("trowel::fem::Space: " + cause);
}

void check_numbering(Mesh const& mesh, int order, Numbering const& numbering) {
  if (numbering.cell_nodes.size() != mesh.cells().size()) {
    refuse_space(fmt::format("the numbering has {} blocks, the mesh {}", numbering.cell_nodes.size(),
                             mesh.cells().size()));
  }
  std::vector<int> last_cell(std::max(numbering.node_count, 0), -1);
  int cell = -1;
  for (std::size_t b = 0; b < mesh.cells().size(); ++b) {
    std::size_t const stride =
        basis::lagrange_nodes(basis::reference_cell(mesh.cells()[b].type).shape, order).size();
    std::vector<int> const& nodes = numbering.cell_nodes[b];
    if (nodes.size() != stride * mesh.cells()[b].size()) {
      refuse_space(fmt::format("block {} of the numbering has {} nodes, need {} for each of {} cells", b,
                               nodes.size(), stride, mesh.cells()[b].size()));
    }
    for (std::size_t k = 0; k < nodes.size(); ++k) {
      if (k % stride == 0) ++cell;
      if (nodes[k] < 0 || nodes[k] >= numbering.node_count) {
        refuse_space(
            fmt::format("cell {} has the node {}, outside [0, {})", cell, nodes[k], numbering.node_count));
      }
      if (std::exchange(last_cell[nodes[k]], cell) == cell)
        refuse_space(fmt::format("cell {} has the node {} twice", cell, nodes[k]));
    }
  }
}

/// The cells and, as a set of bits, the vertices of each of their parts that is in `region`.
std::vector<std::pair<int, unsigned>> parts_in(Mesh const& mesh, Region const& region) {
  std::vector<std::pair<int, unsigned>> parts;
  auto const add = [&](int cell, std::vector<int> const& vertices) {
    parts.emplace_back(cell, 0);
    for (int v : vertices) parts.back().second |= 1U << v;
  };
  int const dimension = region.dimension < 0 ? mesh.dimension() - 1 : region.dimension;
  if (dimension == mesh.dimension()) {
    for (int cell : group_cells(mesh, detail::group_of(mesh, region).tag)) parts.emplace_back(cell, ~0U);
    return parts;
  }
  bool const is_facets = dimension == mesh.dimension() - 1;
  std::vector<Facet> const facets = is_facets ? detail::facets_of(mesh, region) : std::vector<Facet>();
  // A point is an edge from a vertex to itself.
  std::set<std::pair<int, int>> edges;
  for (int tag = is_facets ? 0 : detail::group_of(mesh, region).tag, b = 0;
       !is_facets && b < static_cast<int>(mesh.markers().size()); ++b) {
    ElementBlock const& block = mesh.markers()[b];
    if (basis::reference_cell(block.type).dimension != dimension) continue;
    for (std::size_t e : trowel::detail::elements_in_group(block, tag)) {
      int const* const ends = &block.nodes[e * block.nodes_per_element()];
      edges.insert(std::minmax(ends[0], ends[dimension]));
    }
  }
  auto facet = facets.begin();
  int first = 0;
  for (ElementBlock const& block : mesh.cells()) {
    auto const geometry = detail::Element::of_geometry(block.type);
    basis::ReferenceCell const& cell = geometry.corners();
    for (; facet != facets.end() && facet->cell < first + block.size(); ++facet)
      add(facet->cell, cell.facets[facet->side]);
    if (!edges.empty()) {
      trowel::detail::for_each_element(block, [&](int e, int const* nodes) {
        for (auto const& ends : dimension == 0 ? cell.node_vertices : cell.edges) {
          if (edges.count(std::minmax(nodes[ends.front()], nodes[ends.back()])) > 0) add(first + e, ends);
        }
      });
    }
    first += block.size();
  }
  return parts;
}
}  // namespace

SpaceBase::SpaceBase(Queue const& queue, Mesh const& mesh, int dimension, int order, int components,
                     Numbering const* numbering, Ordering ordering) {
  if (mesh.dimension() != dimension) {
    refuse_space(
        fmt::format("a space of dimension {} got a mesh of dimension {}", dimension, mesh.dimension()));
  }
  bool has_mesh_nodes = !numbering && order == mesh.order();
  for (ElementBlock const& block : mesh.cells()) {
    basis::ReferenceCell const& cell = basis::reference_cell(block.type);
    int const most = basis::is_simplex(cell.shape) ? 2 : 4;
    if (order < 1 || order > most)
      refuse_space(fmt::format("got order {}, need 1 to {} on {} cells", order, most, cell.name));
    if (detail::Element::of_geometry(block.type).is_serendipity) has_mesh_nodes = false;
  }
  Numbering own{mesh.node_count(), {}};
  if (numbering) check_numbering(mesh, order, *numbering);
  if (!numbering && !has_mesh_nodes) own = detail::number_nodes(mesh, order);
  Numbering const& used = numbering ? *numbering : own;
  if (used.node_count > std::numeric_limits<int>::max() / components) {
    refuse_space(fmt::format("{} nodes of {} components pass 32 bits", used.node_count, components));
  }

  auto const unknowns = ordering == Ordering::by_node ? detail::Unknowns{components, components, 1}
                                                      : detail::Unknowns{components, 1, used.node_count};
  state_ = std::make_shared<detail::SpaceState>(
      detail::SpaceState{mesh,
                         order,
                         used.node_count,
                         unknowns,
                         {},
                         to_device(queue, "trowel::fem::coordinates", mesh.coordinates())});
  int first = 0;
  for (std::size_t b = 0; b < mesh.cells().size(); ++b) {
    ElementBlock const& block = mesh.cells()[b];
    auto const geometry = detail::Element::of_geometry(block.type);
    auto const corners = to_device(queue, "trowel::fem::geometry_nodes", detail::geometry_nodes(block));
    state_->blocks.push_back(
        {{geometry.shape, order},
         geometry,
         first,
         block.size(),
         has_mesh_nodes ? corners : to_device(queue, "trowel::fem::nodes", used.cell_nodes[b]),
         corners,
         to_device(queue, "trowel::fem::groups", block.groups)});
    first += block.size();
  }
}

Mesh const& SpaceBase::mesh() const { return state_->mesh; }
int SpaceBase::order() const { return state_->order; }
int SpaceBase::components() const { return state_->unknowns.components; }
int SpaceBase::node_count() const { return state_->node_count; }
int SpaceBase::unknown(int node, int component) const { return state_->unknowns(node, component); }

Span<int const> SpaceBase::cell_nodes(int block) const {
  if (block < 0 || block >= static_cast<int>(state_->blocks.size())) {
    refuse_space(fmt::format("got the block {}, outside [0, {})", block, state_->blocks.size()));
  }
  return state_->blocks[block].nodes;
}

std::vector<double> SpaceBase::node_coordinates(Queue const& queue) const {
  std::size_t const dimension = mesh().dimension();
  std::vector<double> const x = to_host(queue, state_->coordinates);
  std::vector<double> placed(node_count() * dimension);
  std::vector<bool> is_placed(node_count());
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
  return placed;
}

std::vector<int> SpaceBase::nodes_on(Queue const& queue, Region const& region) const {
  auto const parts = parts_in(mesh(), region);
  std::vector<int> found;
  auto part = parts.begin();
  for (detail::SpaceBlock const& block : state_->blocks) {
    auto const supports = block.element.supports();
    std::vector<int> const nodes = to_host(queue, block.nodes);
    for (; part != parts.end() && part->first < block.first_cell + block.count; ++part) {
      for (std::size_t i = 0; i < supports.size(); ++i) {
        if (std::all_of(supports[i].begin(), supports[i].end(),
                        [&](int v) { return part->second >> v & 1; })) {
          found.push_back(nodes[(part->first - block.first_cell) * supports.size() + i]);
        }
      }
    }
  }
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

void SpaceBase::move_nodes(Queue const& queue, Coordinates const& coordinates, Check check) {
  std::size_t const nodes = mesh().node_count(), dimension = mesh().dimension();
  if (coordinates.extents[0] != nodes || coordinates.extents[1] != dimension) {
    refuse_space(fmt::format("got {} x {} coordinates, need {} x {}", coordinates.extents[0],
                             coordinates.extents[1], nodes, dimension));
  }
  auto const copy_to = [&](Span<double> const& to) {
    detail::launch(queue, nodes,
                   detail::CoordinatesKernel{coordinates.data, to.data(), dimension, coordinates.strides[0],
                                             coordinates.strides[1]});
  };
  if (check == Check::cells) {
    auto const trial = allocate<double>(queue, "trowel::fem::coordinates", nodes * dimension);
    copy_to(trial);
    auto const before = signed_cell_measures(mesh()),
               after = signed_cell_measures(mesh().with_coordinates(to_host(queue, trial)));
    for (int cell = 0; cell < mesh().cell_count(); ++cell) {
      if ((before[cell] < 0) == (after[cell] < 0)) continue;
      throw InvalidCell(fmt::format("trowel::fem::Space: the new coordinates turn cell {} over", cell), cell);
    }
  }
  copy_to(state_->coordinates);
}
}  // namespace trowel::fem
