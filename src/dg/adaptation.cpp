#include <dg/halves.hpp>
#include <dg/partition.hpp>
#include <dg/view_checks.hpp>
#include <trowel/core/memory.hpp>
#include <trowel/dg/adaptation.hpp>
#include <trowel/dg/detail/arguments.hpp>
#include <trowel/distributed/detail/collectives.hpp>
#include <trowel/distributed/distributed_scatter.hpp>

#include <fmt/format.h>

namespace trowel::dg::detail {
struct MarkElementsKernel {
  static constexpr char const* label = "trowel::dg::mark_elements";
  Tree tree;
  Span<double const> indicator;
  Thresholds thresholds;
  Span<Mark> marks;

  KOKKOS_FUNCTION void operator()(std::int64_t element) const {
    int const level = tree.level(static_cast<int>(element));
    int const wish =
        (indicator(element) > thresholds.refine_above) - (indicator(element) < thresholds.coarsen_below);
    int const target = math::clamp(level + wish, thresholds.min_level, thresholds.max_level);
    marks(element) = target > level ? Mark::refine : target < level ? Mark::coarsen : Mark::keep;
  }
};

/// Finds the old element at the anchor of each new one, and counts those that are more than a level away.
struct FindOriginsKernel {
  static constexpr char const* label = "trowel::dg::find_origins";
  Leaves from;
  Span<CellKey const> to;
  Span<int> origins;

  KOKKOS_FUNCTION void operator()(std::int64_t element, std::int64_t& strangers) const {
    std::int64_t const guess = element * from.own_count / static_cast<std::int64_t>(origins.extent(0));
    int const origin = origins(element) = from.find(to(element), static_cast<int>(guess));
    if (origin == Leaves::unknown) {
      ++strangers;
      return;
    }
    int const change = MortonCurve::level(to(element)) - MortonCurve::level(from.keys(origin));
    int const last = from.curve.children() - 1;
    bool const is_parent = change == -1 && origin + last < from.keys.extent_int(0) &&
                           from.keys(origin + last) == from.curve.child(to(element), last);
    strangers += change != 0 && change != 1 && !is_parent;
  }
};

/// A team fills one new element.
struct TransferKernel {
  static constexpr char const* label = "trowel::dg::transfer";
  MortonCurve curve;
  CellKey const *from, *to;
  int const* origins;
  double const *forward, *reverse;
  int n, lines, variables;
  int own_count;
  double const *u, *arrived;  ///< The old elements from `own_count` on came from other ranks.
  double* result;

  /// The share of the old node in the new one along `axis`, where the child is the new or the old element.
  KOKKOS_FUNCTION double weight(bool splits, int child, int axis, int new_node, int old_node) const {
    if (axis >= curve.dimension) return 1;
    int const half = (child >> axis & 1) * n;
    return splits ? forward[(half + new_node) * n + old_node] : reverse[(half + old_node) * n + new_node];
  }

  /// Adds what one old element gives to one variable on the new line (j, k) along the first axis.
  KOKKOS_FUNCTION void add_line(bool splits, int child, int j, int k, double const* old, double* line) const {
    double across[max_nodes] = {};
    for (int old_k = 0; old_k * n < lines; ++old_k) {
      for (int old_j = 0; old_j < math::min(n, lines); ++old_j, old += n * variables) {
        double const share = weight(splits, child, 1, j, old_j) * weight(splits, child, 2, k, old_k);
        for (int i = 0; i < n; ++i) across[i] += share * old[i * variables];
      }
    }
    for (int i = 0; i < n; ++i) {
      for (int old_i = 0; old_i < n; ++old_i) line[i] += weight(splits, child, 0, i, old_i) * across[old_i];
    }
  }

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    int const element = team.league_rank(), origin = origins[element], size = n * lines * variables;
    int const change = MortonCurve::level(to[element]) - MortonCurve::level(from[origin]);
    double const* const old = origin < own_count ? u + std::int64_t{origin} * size
                                                 : arrived + std::int64_t{origin - own_count} * size;
    double* const values = result + std::int64_t{element} * size;
    if (change == 0) return for_each_triple(team, 1, 1, size, [&](int, int, int i) { values[i] = old[i]; });

    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, lines * variables), [&](int item) {
      int const row = item / variables, v = item % variables;
      double line[max_nodes] = {};
      for (int source = 0; source < (change > 0 ? 1 : curve.children()); ++source) {
        int const child = change > 0 ? curve.which_child(to[element]) : source;
        add_line(change > 0, child, row % n, row / n, old + std::int64_t{source} * size + v, line);
      }
      for (int i = 0; i < n; ++i) values[(row * n + i) * variables + v] = line[i];
    });
  }
};

namespace {
void check_transfer(Tree const& from, Tree const& to, int degree, ConstState const& u, State const& result) {
  int const dimension = from.dimension();
  if (to.dimension() != dimension || degree < 1 || degree > Scheme::max_degree) {
    throw InvalidArgument(
        fmt::format("trowel::dg::transfer: got trees in {}D and {}D, and degree {}; need one dimension, and "
                    "degree 1 to {}",
                    dimension, to.dimension(), degree, Scheme::max_degree));
  }
  if (to.communicator().size() != from.communicator().size() ||
      to.communicator().rank() != from.communicator().rank()) {
    throw InvalidArgument(
        fmt::format("trowel::dg::transfer: got trees on {} and {} ranks; need the same ranks",
                    from.communicator().size(), to.communicator().size()));
  }
  auto const check = [&](ConstState const& state, std::size_t elements) {
    check_unpadded("transfer", state);
    std::size_t const nodes = node_count(dimension, degree);
    if (state.extent(0) == elements && state.extent(1) == nodes && state.extent(2) == u.extent(2)) return;
    throw InvalidArgument(fmt::format("trowel::dg::transfer: '{}' is {} x {} x {}, need {} x {} x {}",
                                      state.label(), state.extent(0), state.extent(1), state.extent(2),
                                      elements, nodes, u.extent(2)));
  };
  check(u, from.element_count());
  check(result, to.element_count());
  if (views_overlap(u, result)) {
    throw InvalidArgument(
        fmt::format("trowel::dg::transfer: '{}' and '{}' overlap", u.label(), result.label()));
  }
}

/// The values of the ghosts of `leaves`, from their owners' `u`. Collective.
Span<double> fetch_ghosts(Queue const& queue, Leaves const& leaves, ConstState const& u) {
  if (leaves.communicator.size() == 1) return {};
  std::size_t const count = leaves.ghosts.extent(0), size = u.extent(1) * u.extent(2);
  auto values = allocate<double>(queue, "trowel::dg::arrived", count * size);
  DistributedScatter plan(queue, leaves.communicator, DistributedSet::global(u.extent(0), leaves.ghosts),
                          IndexSet(count));
  plan.forward(queue, Kokkos::View<double const**, Kokkos::LayoutRight>(u.data(), u.extent(0), size),
               Kokkos::View<double**, Kokkos::LayoutRight>(values.data(), count, size));
  return values;
}
}  // namespace
}  // namespace trowel::dg::detail

namespace trowel::dg {
Span<Mark> mark_elements(Queue const& queue, Tree const& tree, Span<double const> indicator,
                         Thresholds const& thresholds) {
  if (indicator.extent(0) != static_cast<std::size_t>(tree.element_count())) {
    throw InvalidArgument(fmt::format("trowel::dg::mark_elements: '{}' has {} values for {} elements",
                                      indicator.label(), indicator.extent(0), tree.element_count()));
  }
  auto const [above, below, min_level, max_level] = thresholds;
  if (!(below <= above) || min_level < 0 || min_level > max_level || max_level > tree.max_level()) {
    throw InvalidArgument(
        fmt::format("trowel::dg::mark_elements: need coarsen_below ({}) <= refine_above ({}), and 0 <= "
                    "min_level ({}) <= max_level ({}) <= {}",
                    below, above, min_level, max_level, tree.max_level()));
  }
  auto const marks = allocate<Mark>(queue, "trowel::dg::marks", tree.element_count());
  detail::launch(queue, tree.element_count(), detail::MarkElementsKernel{tree, indicator, thresholds, marks});
  return marks;
}

void transfer(Queue const& queue, Tree const& from, Tree const& to, int degree, ConstState u, State result) {
  detail::distributed::all_or_none(from.communicator(), "trowel::dg::transfer",
                                   [&] { detail::check_transfer(from, to, degree, u, result); });
  int const dimension = from.dimension();
  detail::Leaves const &new_leaves = detail::TreeAccess::leaves(to),
                       old_leaves =
                           detail::with_arrivals(queue, detail::TreeAccess::leaves(from), new_leaves);
  auto const origins = allocate<int>(queue, "trowel::dg::origins", to.element_count());
  std::int64_t strangers = 0;
  detail::launch_reduce(queue, to.element_count(),
                        detail::FindOriginsKernel{old_leaves, new_leaves.keys, origins}, strangers);
  strangers = detail::distributed::sum(from.communicator(), strangers);
  if (strangers > 0) {
    throw InvalidArgument(fmt::format(
        "trowel::dg::transfer: {} new elements are more than one level from the old ones", strangers));
  }
  auto const arrived = detail::fetch_ghosts(queue, old_leaves, u);
  auto const forward = to_device(queue, "trowel::dg::to_children", detail::to_halves(degree).values());
  auto const reverse = to_device(queue, "trowel::dg::to_parent", detail::from_halves(degree).values());
  detail::launch_teams(queue, {to.element_count(), 64},
                       detail::TransferKernel{{dimension},
                                              old_leaves.keys.data(),
                                              new_leaves.keys.data(),
                                              origins.data(),
                                              forward.data(),
                                              reverse.data(),
                                              degree + 1,
                                              node_count(dimension - 1, degree),
                                              u.extent_int(2),
                                              from.element_count(),
                                              u.data(),
                                              arrived.data(),
                                              result.data()});
  queue.fence("trowel::dg::transfer");
}
}  // namespace trowel::dg
