#include <tour/composition.hpp>
#include <trowel/mesh/geometry.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace trowel::tour {
namespace {
enum Region : char { outside, core, shell };

/// The ball holds 30% of the nodes and its core 10%, so that its surface cuts cells whatever the mesh's
/// shape.
std::vector<Region> regions_of_nodes(Mesh const& mesh) {
  // Off the centre, since the nodes of a small symmetric mesh are all equally far from that.
  constexpr double place[] = {0.43, 0.47, 0.41};
  BoundingBox const box = bounding_box(mesh);
  int const dimension = mesh.dimension();
  std::vector<double> distances(mesh.node_count());
  for (std::size_t node = 0; node < distances.size(); ++node) {
    for (int axis = 0; axis < dimension; ++axis) {
      double const center = box.lower[axis] + place[axis] * (box.upper[axis] - box.lower[axis]);
      double const offset = mesh.coordinates()[node * dimension + axis] - center;
      distances[node] += offset * offset;
    }
  }

  auto quantile = [ranked = distances](double share) mutable {
    auto const nth = ranked.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(ranked.size()));
    std::nth_element(ranked.begin(), nth, ranked.end());
    return *nth;
  };
  double const ball_bound = quantile(0.3), core_bound = quantile(0.1);
  std::vector<Region> regions(distances.size());
  std::transform(distances.begin(), distances.end(), regions.begin(), [=](double distance) {
    return distance <= core_bound ? core : distance <= ball_bound ? shell : outside;
  });
  return regions;
}

/// Numbers the groups that have cells, by rising tag. A cell in several groups counts in its first.
std::map<int, int> number_groups(Mesh const& mesh, std::vector<std::string>& names) {
  std::map<int, int> number_of_tag;
  for (ElementBlock const& block : mesh.cells()) {
    for (int tag : block.groups) number_of_tag.try_emplace(tag);
  }
  for (auto& [tag, number] : number_of_tag) {
    number = static_cast<int>(names.size());
    std::string const name = tag == 0 ? "(no group)" : mesh.group(mesh.dimension(), tag).name;
    names.push_back(name.empty() ? std::to_string(tag) : fmt::format("{} {}", tag, name));
  }
  return number_of_tag;
}
}  // namespace

int Composition::mixed_cells() const {
  int count = 0;
  for (int cell = 0; cell < lists.cells(); ++cell) count += lists.offsets[cell + 1] - lists.offsets[cell] > 1;
  return count;
}

Composition lay_inclusion_over_groups(Mesh const& mesh) {
  Composition composition;
  std::map<int, int> const number_of_tag = number_groups(mesh, composition.group_names);
  std::vector<Region> const regions = regions_of_nodes(mesh);
  std::vector<int>& materials = composition.lists.materials;

  for (ElementBlock const& block : mesh.cells()) {
    int const corners = block.nodes_per_element();
    for (std::size_t cell = 0; cell < block.groups.size(); ++cell) {
      int nodes_in[3] = {};
      for (int corner = 0; corner < corners; ++corner)
        ++nodes_in[regions[block.nodes[cell * corners + corner]]];
      int const group = number_of_tag.at(block.groups[cell]);
      if (nodes_in[outside] > 0) materials.push_back(group);
      if (nodes_in[core] > 0) materials.push_back(composition.inclusion());
      if (nodes_in[shell] > 0) materials.push_back(composition.inclusion() + 1);
      composition.lists.offsets.push_back(static_cast<std::int64_t>(materials.size()));
      composition.group_of_cell.push_back(group);
      composition.inclusion_fraction.push_back(1.0 * (corners - nodes_in[outside]) / corners);
    }
  }
  return composition;
}
}  // namespace trowel::tour
