#include <mesh/detail/elements.hpp>
#include <mesh/detail/part.hpp>
#include <mesh/detail/selector.hpp>

#include <algorithm>

namespace trowel {
DistributedMesh::DistributedMesh(Mesh mesh) {
  GlobalNumbers numbers = detail::mesh::own_numbers(mesh, std::vector<int>(mesh.cell_count()));
  part_ = std::make_shared<detail::mesh::Part const>(
      Communicator(), detail::mesh::Piece{std::move(mesh), std::move(numbers)});
}

Communicator const& DistributedMesh::communicator() const { return part_->communicator; }
Mesh const& DistributedMesh::local() const { return part_->mesh; }
std::vector<int> const& DistributedMesh::cell_owners() const { return part_->numbers.cell_owners; }
std::vector<std::int64_t> const& DistributedMesh::global_cells() const { return part_->numbers.cells; }
std::vector<std::int64_t> const& DistributedMesh::global_nodes() const { return part_->numbers.nodes; }
int DistributedMesh::owned_cell_count() const { return part_->owned_count; }
std::int64_t DistributedMesh::global_cell_count() const { return part_->global_count; }

Submesh owned_part(DistributedMesh const& mesh) {
  std::vector<int> cells;
  cells.reserve(mesh.owned_cell_count());
  for (int cell = 0; cell < mesh.local().cell_count(); ++cell) {
    if (mesh.owns(cell)) cells.push_back(cell);
  }
  return detail::mesh::Selector(mesh.local())(std::move(cells));
}

double measure(DistributedMesh const& mesh) {
  return detail::distributed::sum(mesh.communicator(), measure(owned_part(mesh).mesh));
}

double measure(DistributedMesh const& mesh, int tag) {
  double own = 0;
  detail::distributed::all_or_none(mesh.communicator(), "trowel::measure",
                                   [&] { own = measure(owned_part(mesh).mesh, tag); });
  return detail::distributed::sum(mesh.communicator(), own);
}

BoundingBox bounding_box(DistributedMesh const& mesh) {
  BoundingBox box = bounding_box(mesh.local());
  for (int d = 0; d < mesh.local().dimension(); ++d) {
    box.lower[d] = detail::distributed::min(mesh.communicator(), box.lower[d]);
    box.upper[d] = detail::distributed::max(mesh.communicator(), box.upper[d]);
  }
  return box;
}

std::vector<Facet> boundary_facets(DistributedMesh const& mesh) {
  // Only a cell's owner is sure to hold all its neighbours.
  std::vector<Facet> facets = boundary_facets(mesh.local());
  std::vector<char> sides(mesh.local().cell_count());
  for (auto const [cell, side] : facets) sides[cell] = static_cast<char>(sides[cell] | 1 << side);
  detail::mesh::tell_ghosts<char>(
      mesh.part(), "trowel::boundary_facets",
      [&](int cell, std::vector<char>& message) { message.push_back(sides[cell]); }, [](int) { return 1; },
      [&](int cell, char const* told) { sides[cell] = *told; });
  auto const is_inner = [&](Facet facet) { return (sides[facet.cell] >> facet.side & 1) == 0; };
  facets.erase(std::remove_if(facets.begin(), facets.end(), is_inner), facets.end());
  return facets;
}

std::vector<Facet> group_facets(DistributedMesh const& mesh, int tag) {
  std::vector<Facet> facets;
  detail::distributed::all_or_none(mesh.communicator(), "trowel::group_facets", [&] {
    facets = detail::group_facets(mesh.local(), tag, mesh.global_cells());
  });
  return facets;
}
}  // namespace trowel
