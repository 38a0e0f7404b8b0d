#include <fem/detail/element.hpp>

#include <algorithm>
#include <cmath>

namespace trowel::fem::detail {
namespace {
basis::CellType serendipity_type(basis::Shape shape) {
  return shape == basis::Shape::hexahedron ? basis::CellType::hex20 : basis::CellType::quad8;
}

std::vector<Slots> slots_of(basis::Table const& table) {
  std::vector<Slots> slots(table.values.size());
  for (std::size_t k = 0; k < slots.size(); ++k) {
    slots[k].values[0] = table.values[k];
    std::copy_n(&table.gradients[k * table.dimension], table.dimension, slots[k].values + 1);
  }
  return slots;
}
}  // namespace

Element Element::of_geometry(basis::CellType type) {
  basis::ReferenceCell const& cell = basis::reference_cell(type);
  return {cell.shape, cell.order, type == serendipity_type(cell.shape)};
}

std::vector<basis::ReferencePoint> Element::nodes() const {
  return is_serendipity ? basis::reference_cell(serendipity_type(shape)).nodes
                        : basis::lagrange_nodes(shape, order);
}

basis::Table Element::tabulate(std::vector<basis::ReferencePoint> const& points) const {
  return is_serendipity ? basis::tabulate(serendipity_type(shape), points)
                        : basis::tabulate(shape, order, points);
}

Element Element::facet() const {
  return {basis::reference_cell(corners().facet_type).shape, order,
          is_serendipity && shape == basis::Shape::hexahedron};
}

std::vector<std::vector<int>> Element::supports() const {
  basis::Table const shares = basis::tabulate(basis::linear_type(shape), nodes());
  std::vector<std::vector<int>> vertices(shares.points);
  for (int node = 0; node < shares.points; ++node) {
    for (int v = 0; v < shares.functions; ++v) {
      if (shares.value(node, v) > 1e-9) vertices[node].push_back(v);
    }
  }
  return vertices;
}

std::vector<int> Element::facet_nodes(int side, bool is_mirrored) const {
  std::vector<int> vertices = corners().facets[side];
  if (is_mirrored) std::reverse(vertices.begin(), vertices.end());
  basis::Table const shares = basis::tabulate(corners().facet_type, facet().nodes());
  std::vector<basis::ReferencePoint> points(shares.points);
  for (int node = 0; node < shares.points; ++node) {
    for (int v = 0; v < shares.functions; ++v) {
      for (int d = 0; d < 3; ++d) points[node][d] += shares.value(node, v) * corners().nodes[vertices[v]][d];
    }
  }
  return places_among(points, nodes());
}

std::vector<int> places_among(std::vector<basis::ReferencePoint> const& points,
                              std::vector<basis::ReferencePoint> const& nodes) {
  std::vector<int> places;
  for (auto const& x : points) {
    auto const found = std::find_if(nodes.begin(), nodes.end(), [&](auto const& y) {
      return std::abs(x[0] - y[0]) + std::abs(x[1] - y[1]) + std::abs(x[2] - y[2]) < 1e-9;
    });
    places.push_back(static_cast<int>(found - nodes.begin()));
  }
  return places;
}

Restriction::Restriction(Queue const& queue, Element const& element, int degree,
                         Span<int const> element_nodes)
    : nodes(std::move(element_nodes)) {
  basis::Table const whole = element.tabulate(basis::cell_rule(element.shape, degree).points);
  table = to_device(queue, "trowel::fem::basis", slots_of(whole));
  basis = {whole.dimension, whole.functions, whole.points, 0, 0, table.data(), nullptr};
  if (whole.dimension == 1 || trowel::basis::is_simplex(element.shape) || element.is_serendipity) return;
  constexpr auto shape = trowel::basis::Shape::line;
  auto factor = trowel::basis::tabulate(shape, element.order, trowel::basis::cell_rule(shape, degree).points);
  factor.values.insert(factor.values.end(), factor.gradients.begin(), factor.gradients.end());
  line = to_device(queue, "trowel::fem::basis", factor.values);
  basis.line_functions = factor.functions;
  basis.line_points = factor.points;
  basis.line = line.data();
}
}  // namespace trowel::fem::detail
