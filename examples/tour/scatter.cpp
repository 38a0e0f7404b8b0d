#include <reference/data.hpp>
#include <reference/scatter.hpp>
#include <timing/timing.hpp>
#include <tour/tour.hpp>
#include <trowel/fields.hpp>
#include <trowel/scatter.hpp>

#include <fmt/format.h>

#include <numeric>

namespace trowel::tour {
KernelReport scatter_to_nodes(Queue const& queue, Mesh const& mesh, Span<double const> at_corners) {
  std::vector<int> node_of_corner;
  for (ElementBlock const& block : mesh.cells()) {
    node_of_corner.insert(node_of_corner.end(), block.nodes.begin(), block.nodes.end());
  }
  auto const at_nodes = allocate<double>(queue, "trowel::tour::at_nodes", mesh.node_count());
  ScatterPlan plan(queue, IndexSet(at_corners.size()), IndexSet(at_nodes.size(), node_of_corner));
  auto const add = [&] { plan.forward(queue, at_corners, at_nodes, Combine::add); };

  fill(queue, {{at_nodes, 0}});
  add();
  std::vector<int> corners(node_of_corner.size());
  std::iota(corners.begin(), corners.end(), 0);
  std::vector<double> const expected = reference::scatter_add(
      corners, node_of_corner, to_host(queue, at_corners), std::vector<double>(at_nodes.size()));

  KernelReport report{"scatter_add",
                      fmt::format("{} values onto {} nodes", at_corners.size(), at_nodes.size())};
  report.max_error = reference::relative_error(to_host(queue, at_nodes), expected);
  report.seconds = timing::seconds_per_call(queue, add);
  report.bytes = 12.0 * at_corners.size() + 16.0 * at_nodes.size();
  return report;
}
}  // namespace trowel::tour
