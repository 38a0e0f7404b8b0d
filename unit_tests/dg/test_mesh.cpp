// The tree, and prolongation on its mortars.
#include <reference/dg_mortar.hpp>
#include <reference/dg_tree.hpp>
#include <support/support.hpp>
#include <trowel/core/detail/launch.hpp>
#include <trowel/dg/mortar_plan.hpp>
#include <trowel/dg/tree.hpp>

#include <cmath>

namespace trowel::dg {
struct Geometry {
  Real3 center;
  double edge, level;
};

struct GeometryKernel {
  static constexpr char const* label = "trowel::test::geometry";
  Tree tree;
  Span<Geometry> geometry;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    int const element = static_cast<int>(i);
    geometry(i) = {tree.center(element), tree.edge(element), 1.0 * tree.level(element)};
  }
};

namespace {
namespace plain = reference::dg;

std::vector<Geometry> geometry_of(Queue const& queue, Tree const& tree) {
  auto const geometry = allocate<Geometry>(queue, "geometry", tree.element_count());
  detail::launch(queue, tree.element_count(), GeometryKernel{tree, geometry});
  return to_host(queue, geometry);
}

void expect_same_mesh(Queue const& queue, Tree const& tree, plain::Mesh const& mesh) {
  ASSERT_EQ(tree.element_count(), mesh.levels.size());
  ASSERT_EQ(tree.interface_count(), mesh.interfaces.size());
  ASSERT_EQ(tree.boundary_count(), mesh.boundaries.size());
  ASSERT_EQ(tree.mortar_count(), mesh.mortars.size());
  auto const geometry = geometry_of(queue, tree);
  for (int e = 0; e < tree.element_count(); ++e) {
    auto const [x, y, z] = mesh.centers[e];
    ASSERT_TRUE(geometry[e].level == mesh.levels[e] && geometry[e].edge == mesh.edges[e] &&
                geometry[e].center == (Real3{x, y, z}))
        << "element " << e;
  }

  auto const neighbors = to_host(queue, tree.neighbors());
  auto const links = [&](int element, int face, FaceKind kind, int index, int position = 0) {
    Neighbor const across = neighbors.at(2 * tree.dimension() * element + face);
    return across.kind == kind && across.index == index && across.position == position;
  };
  for (auto const [left, right, axis] : mesh.interfaces) {
    ASSERT_TRUE(links(left, 2 * axis + 1, FaceKind::interface, right) &&
                links(right, 2 * axis, FaceKind::interface, left))
        << "elements " << left << " and " << right;
  }
  auto const boundaries = to_host(queue, tree.boundaries());
  for (int b = 0; b < tree.boundary_count(); ++b) {
    auto const [element, face] = mesh.boundaries[b];
    ASSERT_TRUE(boundaries[b].element == element && boundaries[b].face == face &&
                links(element, face, FaceKind::boundary, b))
        << "boundary " << b;
  }
  auto const mortars = to_host(queue, tree.mortars());
  for (int m = 0; m < tree.mortar_count(); ++m) {
    auto const [large, face, small] = mesh.mortars[m];
    bool is_same =
        mortars[m].large == large && mortars[m].face == face && links(large, face, FaceKind::large, m);
    for (int s = 0; s < small_face_count(tree.dimension()); ++s) {
      is_same =
          is_same && mortars[m].small[s] == small[s] && links(small[s], face ^ 1, FaceKind::small, m, s);
    }
    ASSERT_TRUE(is_same) << "mortar " << m;
  }
}

TEST(Tree, follows_the_reference_through_random_adaptation) {
  Queue const queue;
  reference::Random random(1);
  for (int dimension = 1; dimension <= 3; ++dimension) {
    for (int periodic : {0, 7, 2, 5}) {
      SCOPED_TRACE(testing::Message() << dimension << "D, periodic axes " << periodic);
      bool const x = periodic & 1, y = periodic & 2, z = periodic & 4;
      Tree tree(queue, {dimension, {-1, 0.5, 2}, 3, {x, y, z}}, periodic % 2);
      plain::Tree expected(dimension, {-1, 0.5, 2}, 3, {x, y, z}, periodic % 2);
      expect_same_mesh(queue, tree, expected.mesh());
      bool has_shrunk = false;
      for (int pass = 0; pass < 10; ++pass) {
        int const before = tree.element_count();
        std::vector<int> wishes(before);
        std::vector<Mark> marks(before);
        for (int e = 0; e < before; ++e) {
          wishes[e] = pass < 6 && random.below(before) < 5 ? 1 : pass < 3 || random.below(20) == 0 ? 0 : -1;
          marks[e] = static_cast<Mark>(wishes[e]);
        }
        tree = tree.adapted(queue, to_device(queue, "marks", marks));
        expected.adapt(wishes);
        ASSERT_NO_FATAL_FAILURE(expect_same_mesh(queue, tree, expected.mesh()));
        has_shrunk = has_shrunk || tree.element_count() < before;
      }
      EXPECT_TRUE(has_shrunk);
    }
  }
}

TEST(Tree, balances_across_periodic_faces_down_to_the_last_level) {
  Queue const queue;
  for (int dimension = 1; dimension <= 3; ++dimension) {
    Tree tree(queue, {dimension}, 0);
    plain::Tree expected(dimension, {}, 1, {true, true, true}, 0);
    for (int level = 0; level < tree.max_level(); ++level) {
      double const h = std::ldexp(1.0, -level);
      tree = tree.refined(queue, {{0, 1 - h, 0}, {h, 1, h}});
      expected.refine({0, 1 - h, 0}, {h, 1, h});
    }
    expect_same_mesh(queue, tree, expected.mesh());
    test::expect_refusal([&] { tree = tree.refined(queue, {{}, {1, 1, 1}}); }, {"beyond level"});
  }
}

TEST(Tree, a_centre_on_the_box_is_outside) {
  Queue const queue;
  EXPECT_EQ(Tree(queue, {1}, 2).refined(queue, {{0.125}, {0.625}}).element_count(), 5);
}

TEST(Tree, bad_input_is_refused) {
  Queue const queue;
  test::expect_refusal([&] { return Tree(queue, {4}, 1); }, {"dimension 4"});
  test::expect_refusal([&] { return Tree(queue, {2, {}, -1}, 1); }, {"edge -1"});
  test::expect_refusal([&] { return Tree(queue, {2, {0, std::nan("")}}, 1); }, {"axis 1", "nan"});
  test::expect_refusal([&] { return Tree(queue, {3}, -1); }, {"level -1"});
  test::expect_refusal([&] { return Tree(queue, {3}, 10); }, {"level 10", "268435456"});
  test::expect_refusal([&] { return Tree(queue, {3}, 2'000'000'000); }, {"level 2000000000"});
  Tree const tree(queue, {2}, 1);
  test::expect_refusal([&] { return tree.refined(queue, {{std::nan("")}, {}}); }, {"axis 0", "nan"});
  test::expect_refusal([&] { return tree.adapted(queue, allocate<Mark>(queue, "few", 3)); },
                       {"3 marks", "few", "4"});
}

/// `u` through an unmanaged View, into an array that starts as NaN.
std::vector<double> prolonged(Queue const& queue, MortarPlan const& plan, std::vector<double> const& u,
                              int elements, int variables) {
  auto const values = to_device(queue, "u", u);
  auto const traces = plan.make_values(queue, "traces", variables);
  std::vector<double> const poison(traces.size(), std::nan(""));
  detail::copy_bytes_to_device(queue, poison.data(), traces.data(), poison.size() * sizeof(double));
  plan.prolong(queue, State(values.data(), elements, node_count(plan.dimension(), plan.degree()), variables),
               traces);
  return to_host(queue, traces);
}

void expect_reference_traces(int dimension, int degree, int variables, int count) {
  Queue const queue;
  reference::Random random(degree);
  int const elements = 5 + count / 3, size = node_count(dimension, degree) * variables;
  auto const u = random.reals(static_cast<std::size_t>(elements) * size);
  plain::MortarOperators const operators(dimension, degree, variables);
  std::vector<Mortar> mortars;
  std::vector<double> expected;
  for (int m = 0; m < count; ++m) {
    int const e = random.below(elements - 4);
    mortars.push_back({e + m % 2 * 4, m % (2 * dimension), {e + (1 - m % 2) * 4, e + 1, e + 2, e + 3}});
    auto const small = operators.prolong(u.data() + mortars[m].large * size, mortars[m].face);
    expected.insert(expected.end(), small.begin(), small.end());
  }
  MortarPlan const plan(queue, dimension, degree, elements, to_device(queue, "mortars", mortars));
  EXPECT_LE(reference::relative_error(prolonged(queue, plan, u, elements, variables), expected),
            2e-15 * (degree + 1))
      << dimension << "D, degree " << degree << ", " << variables << " variables, " << count << " mortars";
}

TEST(Prolong, agrees_with_the_reference) {
  for (int dimension : {2, 3}) {
    for (int degree = 1; degree <= 9; ++degree) {
      for (int variables : {1, 5, 9}) expect_reference_traces(dimension, degree, variables, 13);
    }
    for (int count : {0, 1, 5003}) expect_reference_traces(dimension, 3, 5, count);
    expect_reference_traces(dimension, 2, 301, 7);
    expect_reference_traces(dimension, 3, 0, 7);
    expect_reference_traces(dimension, 20, 2, 6);
  }
  expect_reference_traces(3, MortarPlan::max_degree, 3, 2);
  expect_reference_traces(2, 1, 9, 120001);  // large enough for a CPU to write past its cache
  expect_reference_traces(3, 1, 9, 30001);
}

// The polynomial has no symmetry, so swapped axes, halves or sides all show.
TEST(Prolong, a_polynomial_meets_itself_on_the_small_elements) {
  Queue const queue;
  auto const nodes = plain::lobatto_nodes(3);
  for (int dimension : {2, 3}) {
    Tree const tree = Tree(queue, {dimension}, 2).refined(queue, {{0.25, 0.25, 0.5}, {0.5, 0.75, 0.75}});
    int const size = node_count(dimension, 3);
    std::vector<double> u, expected;
    for (Geometry const& element : geometry_of(queue, tree)) {
      for (int node = 0; node < size; ++node) {
        auto const [x, y, z] =
            element.center +
            element.edge / 2 * Real3{nodes[node % 4], nodes[node / 4 % 4], nodes[node / 16]} -
            Real3{0, 0, dimension == 2 ? -element.edge / 2 : 0};
        u.push_back(y * y * y * z + y * z * z + x * x * x * y * y - 2 * x * z + y);
      }
    }
    for (Mortar const& mortar : to_host(queue, tree.mortars())) {
      for (int s = 0; s < small_face_count(dimension); ++s) {
        for (int node = 0; node < size / 4; ++node) {
          expected.push_back(u[mortar.small[s] * size + plain::element_node(3, opposite(mortar.face), node)]);
        }
      }
    }
    ASSERT_EQ(tree.mortar_count(), 4 * dimension - 2);
    EXPECT_LE(
        reference::relative_error(prolonged(queue, {queue, tree, 3}, u, tree.element_count(), 1), expected),
        1e-14);
  }
}

TEST(Prolong, a_cubic_trace_reaches_all_64_small_nodes_on_every_run) {
  Queue const queue;
  double const nodes[] = {-1, -std::sqrt(0.2), std::sqrt(0.2), 1};
  auto const trace = [](double y, double z) { return y * y * y * z + y * z * z; };
  // Element 0 is the cube [-1, 1]^3, and the others lie beyond its upper face along x.
  std::vector<double> u(5 * 64), expected(64);
  for (int node = 0; node < 64; ++node) {
    u[node] = nodes[node % 4] * trace(nodes[node / 4 % 4], nodes[node / 16]);
    int const upper_y = node / 16 % 2, upper_z = node / 32;
    expected[node] = trace((nodes[node % 4] - 1) / 2 + upper_y, (nodes[node / 4 % 4] - 1) / 2 + upper_z);
  }
  std::vector<Mortar> const mortars(1, Mortar{0, 1, {1, 2, 3, 4}});
  MortarPlan const plan(queue, 3, 3, 5, to_device(queue, "mortars", mortars));
  std::vector<double> const first = prolonged(queue, plan, u, 5, 1);
  ASSERT_EQ(first.size(), expected.size());
  for (int node = 0; node < 64; ++node) EXPECT_NEAR(first[node], expected[node], 1e-14) << node;
  for (int run = 0; run < 100; ++run) ASSERT_EQ(prolonged(queue, plan, u, 5, 1), first) << "run " << run;
}

TEST(Prolong, a_warm_call_is_one_launch) {
  Queue const queue = Queue::independent();
  Tree const tree = Tree(queue, {3}, 1).refined(queue, {{}, {0.5, 0.5, 0.5}});
  for (int degree : {3, 7, 9}) {
    MortarPlan const plan(queue, tree, degree);
    auto const values = to_device(queue, "u", reference::Random(1).reals(15 * node_count(3, degree) * 5));
    State const u(values.data(), 15, node_count(3, degree), 5);
    auto const traces = plan.make_values(queue, "traces", 5);
    test::expect_warm_call(queue, 1, [&] { plan.prolong(queue, u, traces); });
  }
}

TEST(Prolong, bad_input_is_refused) {
  Queue const queue;
  auto const plan_with = [&](int dimension, int degree, Mortar second) {
    return MortarPlan(queue, dimension, degree, 5,
                      to_device(queue, "list", std::vector<Mortar>{{0, 0, {1, 2, 3, 4}}, second}));
  };
  test::expect_refusal([&] { plan_with(3, 0, {}); }, {"degree 0"});
  test::expect_refusal([&] { plan_with(3, 32, {}); }, {"degree 32", "31"});
  test::expect_refusal([&] { plan_with(4, 3, {}); }, {"dimension 4"});
  test::expect_refusal([&] { plan_with(1, 3, {}); }, {"mortar 0", "2D or 3D"});
  test::expect_refusal([&] { plan_with(3, 3, {5, 0, {1, 2, 3, 4}}); }, {"mortar 1", "list", "element 5"});
  test::expect_refusal([&] { plan_with(2, 3, {0, 4, {1, 2}}); }, {"mortar 1", "face 4"});
  test::expect_refusal([&] { plan_with(3, 3, {4, 0, {0, 1, 2, -1}}); }, {"mortar 1", "0, 1, 2, -1"});

  test::expect_refusal([&] { plan_with(3, 3, {4, 0, {0, 1, 2, 1}}); }, {"mortar 1", "distinct"});
  test::expect_refusal([&] { plan_with(2, 3, {4, 0, {0, 4}}); }, {"mortar 1", "distinct"});

  MortarPlan const plan = plan_with(2, 3, {0, 3, {1, 2, -1, -1}});
  auto const traces = plan.make_values(queue, "traces", 4);
  auto const prolong_from = [&](int elements, int nodes, int variables) {
    plan.prolong(queue, allocate_view<State>(queue, "u", elements, nodes, variables), traces);
  };
  test::expect_refusal([&] { prolong_from(4, 16, 4); }, {"'u' is 4 x 16 x 4", "need 5 x 16"});
  test::expect_refusal([&] { prolong_from(5, 9, 4); }, {"'u' is 5 x 9 x 4"});
  test::expect_refusal([&] { prolong_from(5, 16, 3); }, {"'traces' is 2 x 2 x 4 x 4", "need 2 x 2 x 4 x 3"});
  auto const u = allocate_view<State>(queue, "u", 5, 16, 4);
  test::expect_refusal([&] { plan.prolong(queue, u, MortarValues(u.data() + 8, 2, 2, 4, 4)); }, {"overlap"});
  test::expect_refusal([&] { plan.make_values(queue, "none", -1); }, {"-1 variables"});
}
}  // namespace
}  // namespace trowel::dg
