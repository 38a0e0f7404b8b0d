// Elements are assembled zone by zone, so that the interior can go ahead while ghosts travel. Within a zone
// they keep their order, unless that scatters neighbours so widely that every run would touch most nodes.
#include <fem/detail/plan.hpp>
#include <trowel/mesh/geometry.hpp>

#include <algorithm>
#include <numeric>

namespace trowel::fem::detail {
namespace {
/// In how many of 32 equal runs of `order` a node appears, on average.
double runs_per_node(std::vector<int> const& order, std::vector<int> const& nodes, int node_count) {
  std::vector<signed char> last_run(node_count, -1);
  std::size_t const stride = nodes.size() / order.size();
  double used = 0, appearances = 0;
  for (std::size_t place = 0; place < order.size(); ++place) {
    auto const run = static_cast<signed char>(place * 32 / order.size());
    for (std::size_t i = 0; i < stride; ++i) {
      signed char& last = last_run[nodes[order[place] * stride + i]];
      used += last < 0;
      appearances += std::exchange(last, run) != run;
    }
  }
  return appearances / used;
}

/// The cells of a block along Morton's curve through their first vertices.
std::vector<int> along_curve(Mesh const& mesh, ElementBlock const& cells) {
  constexpr int bits = 20;
  auto const [lower, upper] = bounding_box(mesh);
  double const longest = std::max({upper[0] - lower[0], upper[1] - lower[1], upper[2] - lower[2]});
  std::size_t const dimension = mesh.dimension(), stride = cells.nodes_per_element();
  std::vector<std::pair<std::uint64_t, int>> keys(cells.size());
  for (std::size_t cell = 0; cell < keys.size(); ++cell) {
    keys[cell].second = static_cast<int>(cell);
    for (std::size_t d = 0; d < dimension; ++d) {
      double const x = mesh.coordinates()[cells.nodes[cell * stride] * dimension + d];
      auto const step = static_cast<std::uint64_t>((x - lower[d]) / longest * ((1 << bits) - 1));
      for (int bit = 0; bit < bits; ++bit) keys[cell].first |= (step >> bit & 1) << (3 * bit + d);
    }
  }
  std::sort(keys.begin(), keys.end());
  std::vector<int> order(keys.size());
  std::transform(keys.begin(), keys.end(), order.begin(), [](auto const& key) { return key.second; });
  return order;
}
}  // namespace

void arrange(Queue const& queue, SpaceState const& space, Block& block) {
  std::vector<int> const nodes = to_host(queue, block.unknown().nodes);
  std::vector<int> order(block.count);
  std::iota(order.begin(), order.end(), 0);
  double const spread = runs_per_node(order, nodes, space.local_nodes());
  if (!block.is_facets() && spread > 2.5) {
    std::vector<int> curve = along_curve(space.mesh, space.mesh.cells()[block.space_block]);
    if (runs_per_node(curve, nodes, space.local_nodes()) < 0.75 * spread) order = std::move(curve);
  }

  std::ptrdiff_t const stride = block.unknown().basis.functions;
  auto const is_owned = [&](int node) { return node < space.unknowns.owned_nodes; };
  auto const owned_nodes = [&](int element) {
    return std::count_if(nodes.begin() + element * stride, nodes.begin() + (element + 1) * stride, is_owned);
  };
  auto border = order.end(), outside = order.end();
  block.owned_slots = std::count_if(nodes.begin(), nodes.end(), is_owned);
  if (block.owned_slots < nodes.size()) {
    border =
        std::stable_partition(order.begin(), order.end(), [&](int e) { return owned_nodes(e) == stride; });
    outside = std::stable_partition(border, order.end(), [&](int e) { return owned_nodes(e) > 0; });
  }
  block.zone_starts = {0, static_cast<int>(border - order.begin()), static_cast<int>(outside - order.begin()),
                       block.count};
  if (!std::is_sorted(order.begin(), order.end()))
    block.order = to_device(queue, "trowel::fem::order", order);
}
}  // namespace trowel::fem::detail
