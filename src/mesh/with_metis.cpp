#include <mesh/detail/metis.hpp>
#include <mesh/detail/rows.hpp>

#include <fmt/format.h>
#include <metis.h>

#include <limits>
#include <memory>

namespace trowel::detail::mesh {
namespace {
void check_metis(int status) {
  if (status != METIS_OK) throw Error(fmt::format("trowel::partition: METIS failed with status {}", status));
}

/// The cells, joined where they share a facet.
struct DualGraph {
  using Array = std::unique_ptr<idx_t, decltype(&METIS_Free)>;

  explicit DualGraph(Mesh const& mesh) {
    std::vector<idx_t> firsts = {0}, vertices;
    for_each_cell(mesh, [&](int, Row corners) {
      vertices.insert(vertices.end(), corners.begin(), corners.end());
      if (vertices.size() > static_cast<std::size_t>(std::numeric_limits<idx_t>::max())) {
        throw InvalidArgument(
            fmt::format("trowel::partition: {} cells are too many for METIS", mesh.cell_count()));
      }
      firsts.push_back(static_cast<idx_t>(vertices.size()));
    });
    idx_t cells = mesh.cell_count(), nodes = mesh.node_count(), shared = mesh.dimension(), base = 0;
    idx_t *new_offsets = nullptr, *new_neighbours = nullptr;
    check_metis(METIS_MeshToDual(&cells, &nodes, firsts.data(), vertices.data(), &shared, &base, &new_offsets,
                                 &new_neighbours));
    offsets.reset(new_offsets);
    neighbours.reset(new_neighbours);
  }

  Array offsets{nullptr, METIS_Free}, neighbours{nullptr, METIS_Free};
};
}  // namespace

std::vector<int> metis_parts(Mesh const& mesh, int parts) {
  DualGraph const graph(mesh);
  idx_t cells = mesh.cell_count(), constraints = 1, part_count = parts, cut = 0;
  std::vector<idx_t> result(cells);
  // Bisection balances to a thousandth, and the k-way method to 3%.
  check_metis(METIS_PartGraphRecursive(&cells, &constraints, graph.offsets.get(), graph.neighbours.get(),
                                       nullptr, nullptr, nullptr, &part_count, nullptr, nullptr, nullptr,
                                       &cut, result.data()));
  return {result.begin(), result.end()};
}
}  // namespace trowel::detail::mesh
