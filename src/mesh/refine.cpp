// The children's vertices are the nodes that the parent has, or would have at full second order. Second-order
// children then get the nodes on their own edges and faces. The parent's geometry places every new node.
#include <mesh/detail/elements.hpp>
#include <mesh/detail/entity_table.hpp>
#include <mesh/detail/subdivision.hpp>
#include <trowel/mesh/refine.hpp>

#include <fmt/format.h>

#include <cmath>

namespace trowel {
namespace {
/// Elements that have the first `known` of the nodes of `cell`.
struct Unfinished {
  basis::ReferenceCell const* cell;
  std::size_t known;
  std::vector<int> const* nodes;
};

/// The edges or quadrilaterals whose centres `blocks` lack.
template <int N>
detail::EntityTable<N> missing_centres(std::vector<Unfinished> const& blocks, int node_count) {
  return {node_count, [&](auto const& add) {
            for (auto const& [cell, known, nodes] : blocks) {
              auto const& parts = cell->node_vertices;
              for (std::size_t first = 0; known < parts.size() && first < nodes->size(); first += known) {
                for (std::size_t i = known; i < parts.size(); ++i) {
                  if (parts[i].size() == N) add(detail::pick_vertices<N>(&(*nodes)[first], parts[i]));
                }
              }
            }
          }};
}

/// Returns all nodes of the elements of each block. `add_node(block, element, i)` makes a node that is
/// missing, once for all the elements that share it, and returns its number.
template <class AddNode>
std::vector<std::vector<int>> finish_elements(std::vector<Unfinished> const& blocks, int node_count,
                                              AddNode const& add_node) {
  auto const edges = missing_centres<2>(blocks, node_count);
  auto const faces = missing_centres<4>(blocks, node_count);
  std::vector<int> centres(edges.size() + faces.size(), -1);
  std::vector<std::vector<int>> finished(blocks.size());
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    auto const& parts = blocks[b].cell->node_vertices;
    std::size_t const known = blocks[b].known, size = blocks[b].nodes->size() / known;
    finished[b].reserve(size * parts.size());
    for (std::size_t e = 0; e < size; ++e) {
      int const* const nodes = blocks[b].nodes->data() + e * known;
      finished[b].insert(finished[b].end(), nodes, nodes + known);
      for (std::size_t i = known; i < parts.size(); ++i) {
        int unshared = -1;
        int* node = &unshared;
        if (parts[i].size() == 2) node = &centres[edges.find(detail::pick_vertices<2>(nodes, parts[i]))];
        if (parts[i].size() == 4) {
          node = &centres[edges.size() + faces.find(detail::pick_vertices<4>(nodes, parts[i]))];
        }
        if (*node < 0) *node = add_node(b, e, static_cast<int>(i));
        finished[b].push_back(*node);
      }
    }
  }
  return finished;
}

class Refinement {
 public:
  explicit Refinement(Mesh const& mesh) : dimension_(mesh.dimension()), coordinates_(mesh.coordinates()) {
    for (auto const* blocks : {&mesh.cells(), &mesh.markers()}) {
      for (ElementBlock const& block : *blocks) {
        basis::ReferenceCell const& cell = basis::reference_cell(block.type);
        parents_.push_back({&block, &cell, detail::subdivisions(block.type), {}});
      }
    }
  }

  Mesh run(Mesh const& mesh) {
    std::vector<std::vector<int>> nodes = child_vertices();
    if (mesh.order() == 2) nodes = child_nodes(nodes);
    std::vector<ElementBlock> blocks;
    for (std::size_t b = 0; b < parents_.size(); ++b)
      blocks.push_back(children(parents_[b], std::move(nodes[b])));

    std::vector<int> new_numbers(node_count(), -1);
    int used = 0;
    for (std::size_t b = 0; b < mesh.cells().size(); ++b) {
      for (int node : blocks[b].nodes) {
        if (new_numbers[node] < 0) new_numbers[node] = used++;
      }
    }
    detail::renumber_nodes(new_numbers, used, mesh.dimension(), coordinates_, blocks);
    return {detail::Unchecked{}, mesh.dimension(), std::move(coordinates_), std::move(blocks), mesh.groups()};
  }

 private:
  struct Parents {
    ElementBlock const* block;
    basis::ReferenceCell const* cell;
    std::vector<detail::Subdivision> ways;
    std::vector<unsigned char> chosen_way;
  };

  int node_count() const { return static_cast<int>(coordinates_.size() / dimension_); }

  /// Adds a node where the geometry basis of the parent `element` has the values `weights(point, ·)`.
  int add_node(Parents const& parents, std::size_t element, basis::Table const& weights, int point) {
    int const* const nodes = &parents.block->nodes[element * weights.functions];
    double x[3] = {};
    for (int i = 0; i < weights.functions; ++i) {
      double const weight = weights.value(point, i);
      for (std::size_t d = 0; weight != 0 && d < dimension_; ++d)
        x[d] += weight * coordinates_[nodes[i] * dimension_ + d];
    }
    coordinates_.insert(coordinates_.end(), x, x + dimension_);
    return node_count() - 1;
  }

  /// Cutting along it keeps the tetrahedra from growing thinner with each level.
  unsigned char shortest_diagonal(int const* nodes) const {
    double squares[3] = {};
    for (int way = 0; way < 3; ++way) {
      auto const [a, b] = detail::octahedron_diagonals[way];
      for (std::size_t d = 0; d < 3; ++d) {
        double const step = coordinates_[nodes[a] * dimension_ + d] - coordinates_[nodes[b] * dimension_ + d];
        squares[way] += step * step;
      }
    }
    return static_cast<unsigned char>(std::min_element(squares, squares + 3) - squares);
  }

  std::vector<std::vector<int>> child_vertices() {
    std::vector<Unfinished> blocks;
    std::vector<basis::Table> weights;
    for (Parents const& parents : parents_) {
      basis::ReferenceCell const& full = basis::reference_cell(basis::quadratic_type(parents.cell->shape));
      blocks.push_back({&full, parents.cell->nodes.size(), &parents.block->nodes});
      weights.push_back(basis::tabulate(parents.block->type, full.nodes));
    }
    auto const full_nodes = finish_elements(blocks, node_count(), [&](std::size_t b, std::size_t e, int i) {
      return add_node(parents_[b], e, weights[b], i);
    });

    std::vector<std::vector<int>> vertices(parents_.size());
    for (std::size_t b = 0; b < parents_.size(); ++b) {
      Parents& parents = parents_[b];
      vertices[b].reserve(parents.block->size() * parents.ways[0].vertices.size());
      for (std::size_t first = 0; first < full_nodes[b].size(); first += blocks[b].cell->nodes.size()) {
        int const* const nodes = &full_nodes[b][first];
        parents.chosen_way.push_back(parents.ways.size() > 1 ? shortest_diagonal(nodes) : 0);
        for (int i : parents.ways[parents.chosen_way.back()].vertices) vertices[b].push_back(nodes[i]);
      }
    }
    return vertices;
  }

  std::vector<std::vector<int>> child_nodes(std::vector<std::vector<int>> const& vertices) {
    std::vector<Unfinished> blocks;
    for (std::size_t b = 0; b < parents_.size(); ++b) {
      blocks.push_back(
          {parents_[b].cell, static_cast<std::size_t>(parents_[b].cell->vertex_count), &vertices[b]});
    }
    return finish_elements(blocks, node_count(), [&](std::size_t b, std::size_t child, int i) {
      Parents const& parents = parents_[b];
      std::size_t const parent = child >> parents.cell->dimension;
      auto const sibling = static_cast<int>(child - (parent << parents.cell->dimension));
      return add_node(parents, parent, parents.ways[parents.chosen_way[parent]].weights,
                      sibling * parents.cell->node_count() + i);
    });
  }

  static ElementBlock children(Parents const& parents, std::vector<int> nodes) {
    int const count = 1 << parents.cell->dimension;
    ElementBlock block{parents.block->type, std::move(nodes)};
    block.groups.reserve(block.size());
    for (int tag : parents.block->groups) block.groups.insert(block.groups.end(), count, tag);
    for (auto const [element, tag] : parents.block->more_groups) {
      for (int child = 0; child < count; ++child) block.more_groups.push_back({element * count + child, tag});
    }
    return block;
  }

  std::size_t dimension_;
  std::vector<double> coordinates_;
  std::vector<Parents> parents_;
};
}  // namespace

detail::MeshSize detail::refined_size(Mesh const& mesh, int levels) {
  if (levels < 0) throw InvalidArgument(fmt::format("trowel::refine: got {} levels, need 0 or more", levels));
  double const children = std::pow(2.0, static_cast<double>(mesh.dimension()) * levels);
  double nodes = 0, cell_nodes = 0;
  for (ElementBlock const& block : mesh.cells()) {
    basis::ReferenceCell const& cell = basis::reference_cell(block.type);
    // A fine mesh has `order` steps to the side of a brick, and 1, 2 or 6 cells in it. A coarse one has more
    // nodes on its boundary, but also far fewer than fit.
    int const cells_per_brick = !basis::is_simplex(cell.shape) ? 1 : cell.dimension == 2 ? 2 : 6;
    nodes += children * block.size() * std::pow(cell.order, cell.dimension) / cells_per_brick;
    cell_nodes += children * static_cast<double>(block.nodes.size());
  }
  return {mesh.dimension(), children * mesh.cell_count(), 1.1 * nodes, cell_nodes};
}

Mesh refine(Mesh const& mesh, int levels) {
  detail::MeshSize const size = detail::refined_size(mesh, levels);
  if (levels == 0 || mesh.cell_count() == 0) return mesh;
  detail::check_mesh_fits(fmt::format("trowel::refine: the mesh after {} levels", levels), size);
  Mesh fine = mesh;
  for (int level = 0; level < levels; ++level) fine = Refinement(fine).run(fine);
  return fine;
}
}  // namespace trowel
