#include <reference/data.hpp>
#include <reference/dg_mortar.hpp>
#include <timing/timing.hpp>
#include <tour/tour.hpp>
#include <trowel/dg/mortar_plan.hpp>
#include <trowel/dg/tree.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace trowel::tour {
namespace {
constexpr int degree = 3;

/// A large mesh gets a smaller tree, whose state takes this much.
constexpr double most_state_bytes = 1 << 30;

/// A uniform tree with so many of its elements split, at random, that it has about `elements`.
dg::Tree refined_tree(Queue const& queue, int dimension, int elements) {
  int level = 1;
  while (1.5 * (1 << dimension * (level + 1)) <= elements) ++level;
  dg::Tree const uniform(queue, {dimension}, level);
  double const growth = 1.0 * elements / uniform.element_count() - 1;
  double const share = std::min(growth / ((1 << dimension) - 1), 0.75);

  reference::Random random(1);
  std::vector<dg::Mark> marks(uniform.element_count());
  for (dg::Mark& mark : marks) mark = random.real(0, 1) < share ? dg::Mark::refine : dg::Mark::keep;
  marks[0] = dg::Mark::refine, marks[1] = dg::Mark::keep;  // Even the smallest tree has mortars.
  return uniform.adapted(queue, to_device(queue, "trowel::tour::marks", marks));
}

/// Everything under the first index `row`.
template <class View>
std::vector<double> row_of(Queue const& queue, View const& view, int row) {
  std::size_t const length = view.size() / view.extent(0);
  return to_host(queue, Span<double const>(view.data() + row * length, length));
}
}  // namespace

KernelReport prolong_mortars(Queue const& queue, int dimension, int elements) {
  int const variables = dimension + 2, nodes = dg::node_count(dimension, degree);
  int const most_elements = static_cast<int>(most_state_bytes / (8 * nodes * variables));
  dg::Tree const tree = refined_tree(queue, dimension, std::min(elements, most_elements));
  auto const u = allocate_view<dg::State>(queue, "trowel::tour::u", tree.element_count(), nodes, variables);
  timing::randomize(queue, u.data(), u.size(), 1);

  dg::MortarPlan const plan(queue, tree, degree);
  dg::MortarValues const traces = plan.make_values(queue, "trowel::tour::traces", variables);
  KernelReport report{"prolong_mortars",
                      fmt::format("{} mortars of {} elements; degree {}, {} variables", tree.mortar_count(),
                                  tree.element_count(), degree, variables)};
  report.seconds = timing::seconds_per_call(queue, [&] { plan.prolong(queue, u, traces); });
  report.bytes = 8.0 * traces.size() * (1 + 1.0 / dg::small_face_count(dimension));

  reference::dg::MortarOperators const operators(dimension, degree, variables);
  std::vector<dg::Mortar> const mortars = to_host(queue, tree.mortars());
  for (int m = 0; m < tree.mortar_count(); m += sample_step(tree.mortar_count())) {
    std::vector<double> const expected =
        operators.prolong(row_of(queue, u, mortars[m].large).data(), mortars[m].face);
    report.max_error =
        std::max(report.max_error, reference::relative_error(row_of(queue, traces, m), expected));
  }
  return report;
}
}  // namespace trowel::tour
