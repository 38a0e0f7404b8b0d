// Each rank refines its ghosts too, and keeps the children that touch its own. The owner of the first cell at
// a node then gives it the number and the coordinates that refining the whole mesh in one place would.
#include <mesh/detail/directory.hpp>
#include <mesh/detail/part.hpp>
#include <mesh/detail/room.hpp>
#include <mesh/detail/selector.hpp>
#include <trowel/mesh/partition.hpp>
#include <trowel/mesh/refine.hpp>

#include <fmt/format.h>

#include <cmath>

namespace trowel::detail::mesh {
namespace {
constexpr char const* refine_call = "trowel::refine";

struct PlacedNode {
  std::int64_t number = -1;
  double x[3] = {};

  bool is_set() const { return number >= 0; }
};

/// The children that are owned or ghosts. Their nodes have no global numbers yet.
Piece near_children(Part const& coarse) {
  Mesh const fine = trowel::refine(coarse.mesh);
  int const shift = fine.dimension();
  std::vector<bool> is_on_owned(fine.node_count());
  for_each_cell(fine, [&](int child, Row vertices) {
    if (!coarse.owns(child >> shift)) return;
    for (int vertex : vertices) is_on_owned[vertex] = true;
  });
  std::vector<int> kept;
  GlobalNumbers numbers;
  for_each_cell(fine, [&](int child, Row vertices) {
    if (std::none_of(vertices.begin(), vertices.end(), [&](int vertex) { return is_on_owned[vertex]; }))
      return;
    int const parent = child >> shift;
    kept.push_back(child);
    numbers.cells.push_back((coarse.numbers.cells[parent] << shift) + (child - (parent << shift)));
    numbers.cell_owners.push_back(coarse.numbers.cell_owners[parent]);
  });
  return {Selector(fine)(std::move(kept)).mesh, std::move(numbers)};
}

/// Numbers the nodes whose first cell is owned, in the order in which the cells of the whole mesh use them.
std::vector<PlacedNode> place_own_nodes(Part const& fine, Rows const& nodes) {
  std::vector<int> const first = first_cells(fine, nodes, fine.mesh.node_count());
  int const dimension = fine.mesh.dimension();
  // Siblings are adjacent, here and in the whole mesh, so one sum serves them all.
  std::vector<std::int64_t> parents;
  std::vector<int> counts, own_nodes;
  for (int cell = 0; cell < nodes.size(); ++cell) {
    if (!fine.owns(cell)) continue;
    if (std::int64_t const parent = fine.numbers.cells[cell] >> dimension;
        parents.empty() || parents.back() != parent) {
      parents.push_back(parent);
      counts.push_back(0);
    }
    for (int node : nodes[cell]) {
      if (first[node] != cell) continue;
      own_nodes.push_back(node);
      ++counts.back();
    }
  }
  std::vector<std::int64_t> const starts = sums_before(fine.communicator, parents, counts);

  std::vector<PlacedNode> placed(fine.mesh.node_count());
  auto node = own_nodes.begin();
  for (std::size_t parent = 0; parent < parents.size(); ++parent) {
    for (int i = 0; i < counts[parent]; ++i, ++node) {
      placed[*node].number = starts[parent] + i;
      std::copy_n(&fine.mesh.coordinates()[static_cast<std::size_t>(*node) * dimension], dimension,
                  placed[*node].x);
    }
  }
  return placed;
}

std::shared_ptr<Part const> refine_once(Part const& coarse) {
  std::optional<Piece> children;
  distributed::all_or_none(coarse.communicator, refine_call, [&] { children = near_children(coarse); });
  auto fine = std::make_shared<Part>(coarse.communicator, std::move(children).value());
  Rows const nodes(fine->mesh.cells());
  std::vector<PlacedNode> placed = place_own_nodes(*fine, nodes);
  spread(*fine, refine_call, nodes, placed);

  int const dimension = fine->mesh.dimension();
  std::vector<double> coordinates;
  coordinates.reserve(placed.size() * dimension);
  fine->numbers.nodes.reserve(placed.size());
  for (PlacedNode const& node : placed) {
    fine->numbers.nodes.push_back(node.number);
    coordinates.insert(coordinates.end(), node.x, node.x + dimension);
  }
  fine->mesh = fine->mesh.with_coordinates(Unchecked{}, std::move(coordinates));
  return fine;
}

MeshSize refined_share(Part const& part, int levels) {
  MeshSize const local = refined_size(part.mesh, levels);
  if (part.owned_count == 0) return {};
  std::int64_t const highest = *std::max_element(part.numbers.cells.begin(), part.numbers.cells.end());
  if (std::log2(static_cast<double>(highest) + 1) + static_cast<double>(levels) * local.dimension > 62) {
    throw InvalidArgument(fmt::format("{}: after {} levels, the children of the global cell {} pass 64 bits",
                                      refine_call, levels, highest));
  }
  return local.times(static_cast<double>(part.owned_count) / part.mesh.cell_count());
}
}  // namespace
}  // namespace trowel::detail::mesh

namespace trowel {
DistributedMesh refine(DistributedMesh const& mesh, int levels) {
  using namespace detail::mesh;
  if (levels == 0) return mesh;
  check_parts_fit(mesh.communicator(), refine_call, fmt::format("the mesh after {} levels", levels),
                  [&] { return refined_share(mesh.part(), levels); });
  DistributedMesh fine = mesh;
  for (int level = 0; level < levels; ++level) fine = DistributedMesh(refine_once(fine.part()));
  return fine;
}
}  // namespace trowel
