#include <support/support.hpp>
#include <trowel/basis.hpp>

#include <cmath>

namespace {
using namespace trowel::basis;
using Powers = std::array<int, 3>;

constexpr Shape cell_shapes[] = {Shape::line, Shape::triangle, Shape::quadrilateral, Shape::tetrahedron,
                                 Shape::hexahedron};

/// All with each power up to `degree`; on a simplex, with their sum up to it.
std::vector<Powers> monomials(Shape shape, int degree) {
  int const dimension = reference_cell(linear_type(shape)).dimension;
  std::vector<Powers> all;
  for (int i = 0; i <= degree; ++i) {
    for (int j = 0; j <= (dimension > 1 ? degree : 0); ++j) {
      for (int k = 0; k <= (dimension > 2 ? degree : 0); ++k) {
        if (!is_simplex(shape) || i + j + k <= degree) all.push_back({i, j, k});
      }
    }
  }
  return all;
}

/// Its value, or its derivative along `axis`.
double monomial(Powers powers, ReferencePoint const& x, int axis = -1) {
  double const factor = axis < 0 ? 1 : powers[axis]--;
  return factor == 0
             ? 0
             : factor * std::pow(x[0], powers[0]) * std::pow(x[1], powers[1]) * std::pow(x[2], powers[2]);
}

double monomial_integral(Shape shape, Powers const& p) {
  int const dimension = reference_cell(linear_type(shape)).dimension;
  double integral = is_simplex(shape) ? 1 / std::tgamma(p[0] + p[1] + p[2] + dimension + 1) : 1;
  for (int d = 0; d < dimension; ++d) {
    integral *= is_simplex(shape) ? std::tgamma(p[d] + 1) : p[d] % 2 == 1 ? 0 : 2.0 / (p[d] + 1);
  }
  return integral;
}

/// With as many monomials as nodes, this fixes the basis.
void expect_interpolation(Table const& table, std::vector<ReferencePoint> const& nodes,
                          std::vector<ReferencePoint> const& points, std::vector<Powers> const& space) {
  ASSERT_EQ(space.size(), nodes.size());
  ASSERT_EQ(table.functions, static_cast<int>(nodes.size()));
  for (Powers const& powers : space) {
    for (int q = 0; q < table.points; ++q) {
      for (int axis = -1; axis < table.dimension; ++axis) {
        double sum = 0;
        for (int i = 0; i < table.functions; ++i) {
          sum += monomial(powers, nodes[i]) * (axis < 0 ? table.value(q, i) : table.gradient(q, i, axis));
        }
        ASSERT_NEAR(sum, monomial(powers, points[q], axis), 1e-13);
      }
    }
  }
}

TEST(CellRule, integrates_all_monomials_of_its_degree) {
  for (Shape shape : cell_shapes) {
    for (int degree = 0; degree <= 8; ++degree) {
      CellRule const rule = cell_rule(shape, degree);
      for (double weight : rule.weights) EXPECT_GT(weight, 0);
      for (Powers const& powers : monomials(shape, degree)) {
        double sum = 0;
        for (int q = 0; q < rule.size(); ++q) sum += rule.weights[q] * monomial(powers, rule.points[q]);
        double const exact = monomial_integral(shape, powers);
        ASSERT_NEAR(sum, exact, 1e-14 * (exact == 0 ? 1 : exact)) << int(shape) << " degree " << degree;
      }
    }
  }
  EXPECT_EQ(cell_rule(Shape::hexahedron, 5).size(), 27);
  EXPECT_EQ(cell_rule(Shape::point, 3).weights, std::vector<double>{1});
}

TEST(CellBasis, each_geometry_basis_reproduces_its_polynomials) {
  for (int type = int(CellType::line2); type <= int(CellType::hex27); ++type) {
    ReferenceCell const& cell = reference_cell(CellType(type));
    SCOPED_TRACE(cell.name);
    std::vector<Powers> space;
    for (Powers const& p : monomials(cell.shape, cell.order)) {
      bool const is_serendipity = cell.node_count() == 20 || CellType(type) == CellType::quad8;
      if (!is_serendipity || p[0] / 2 + p[1] / 2 + p[2] / 2 <= 1) space.push_back(p);
    }
    auto points = cell_rule(cell.shape, 2).points;
    points.push_back(cell.nodes.back());
    expect_interpolation(tabulate(CellType(type), points), cell.nodes, points, space);
  }
}

TEST(CellBasis, each_lagrange_basis_reproduces_its_polynomials) {
  for (Shape shape : cell_shapes) {
    for (int order = 1; order <= (is_simplex(shape) ? 2 : 4); ++order) {
      auto const points = cell_rule(shape, 2).points;
      expect_interpolation(tabulate(shape, order, points), lagrange_nodes(shape, order), points,
                           monomials(shape, order));
    }
  }
}

TEST(ReferenceCell, facets_face_outwards_and_list_their_nodes_in_their_own_order) {
  for (int type = int(CellType::tri3); type <= int(CellType::hex27); ++type) {
    ReferenceCell const& cell = reference_cell(CellType(type));
    ReferenceCell const& facet = reference_cell(cell.facet_type);
    auto const at = [&](int node) {
      return trowel::Real3{cell.nodes[node][0], cell.nodes[node][1], cell.nodes[node][2]};
    };
    trowel::Real3 const inside{0.2, 0.2, cell.dimension == 3 ? 0.2 : 0};
    for (auto const& nodes : cell.facets) {
      ASSERT_EQ(nodes.size(), facet.nodes.size()) << cell.name;
      for (int i = 0; i < facet.node_count(); ++i) {
        trowel::Real3 sum;
        for (int v : facet.node_vertices[i]) sum += at(nodes[v]);
        EXPECT_TRUE(sum == at(nodes[i]) * double(facet.node_vertices[i].size())) << cell.name;
      }
      auto const second = cell.dimension == 3 ? at(nodes[2]) - at(nodes[0]) : trowel::Real3{0, 0, 1};
      EXPECT_GT(dot(cross(at(nodes[1]) - at(nodes[0]), second), at(nodes[0]) - inside), 0) << cell.name;
    }
  }
}

TEST(CellBasis, refuses_what_it_lacks) {
  using trowel::test::expect_refusal;
  expect_refusal([] { cell_rule(Shape::triangle, -1); }, {"degree -1"});
  expect_refusal([] { cell_rule(Shape::hexahedron, 1000); }, {"degree 1000", "63"});
  expect_refusal([] { lagrange_nodes(Shape::tetrahedron, 3); }, {"order 3", "1 to 2"});
  expect_refusal([] { tabulate(Shape::quadrilateral, 0, {}); }, {"order 0"});
  expect_refusal([] { reference_cell(CellType(99)); }, {"99", "CellType"});
}
}  // namespace
