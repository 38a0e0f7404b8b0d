#include <dg/adapt_kernels.hpp>
#include <dg/connect_kernels.hpp>
#include <dg/partition.hpp>
#include <trowel/core/detail/launch.hpp>
#include <trowel/core/memory.hpp>
#include <trowel/dg/tree.hpp>
#include <trowel/distributed/detail/collectives.hpp>
#include <trowel/distributed/distributed_scatter.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

namespace trowel::dg {
namespace {
void check_domain(Domain const& domain) {
  if (domain.dimension < 1 || domain.dimension > 3) {
    throw InvalidArgument(
        fmt::format("trowel::dg::Tree: got dimension {}, need 1, 2 or 3", domain.dimension));
  }
  for (int axis = 0; axis < domain.dimension; ++axis) {
    if (!(domain.edge > 0) || !std::isfinite(domain.lower[axis] + domain.edge)) {
      throw InvalidArgument(
          fmt::format("trowel::dg::Tree: along axis {} the domain starts at {} with edge {}; need a finite "
                      "corner and a positive, finite edge",
                      axis, domain.lower[axis], domain.edge));
    }
  }
}

detail::Leaves uniform_leaves(Queue const& queue, Communicator const& communicator, Domain const& domain,
                              int level) {
  check_domain(domain);
  detail::MortonCurve const curve{domain.dimension};
  int const rank = communicator.rank(), ranks = communicator.size();
  if (level < 0 || level > curve.max_level() ||
      std::int64_t{1} << domain.dimension * level > std::int64_t{Tree::max_elements} * ranks) {
    throw InvalidArgument(fmt::format(
        "trowel::dg::Tree: got level {} in {}D; need a level from 0 to {}, and at most {} elements to a rank",
        level, domain.dimension, curve.max_level(), Tree::max_elements));
  }
  std::int64_t const total = std::int64_t{1} << domain.dimension * level,
                     first = detail::even_start(total, rank, ranks);
  auto const keys = allocate<detail::CellKey>(queue, "trowel::dg::keys",
                                              detail::even_start(total, rank + 1, ranks) - first);
  detail::launch(queue, keys.extent(0), detail::UniformKeysKernel{curve, level, first, keys});
  return detail::deal_leaves(queue, communicator, domain, keys);
}

/// Where this rank's `levels` begin on the curve; at its end, if the earlier ranks' reach or pass it.
std::uint64_t first_anchor(Communicator const& communicator, detail::MortonCurve curve,
                           std::vector<std::uint8_t> const& levels) {
  std::uint64_t covered = 0, anchor = 0;
  for (int const level : levels) {
    covered = std::min(covered + curve.span(std::min(level, curve.max_level())), curve.span(0));
  }
  auto const pieces = detail::distributed::all_gather(communicator, static_cast<std::int64_t>(covered));
  for (int rank = 0; rank < communicator.rank(); ++rank)
    anchor = std::min(anchor + pieces[rank], curve.span(0));
  return anchor;
}

/// The marks of the own elements and the ghosts, with all splits that the balance needs.
Span<Mark> balanced_marks(Queue const& queue, Tree const& tree, Span<Mark const> const& given) {
  int const count = tree.element_count();
  std::optional<DistributedScatter> halo;
  if (tree.communicator().size() > 1) {
    halo = DistributedScatter::for_ghosts(queue, tree.communicator(), count, tree.ghosts());
  }
  auto marks = allocate<Mark>(queue, "trowel::dg::marks", count + tree.ghosts().extent(0));
  auto spread = allocate<Mark>(queue, "trowel::dg::marks", marks.extent(0));
  detail::copy_bytes_on_device(queue, given.data(), marks.data(), count * sizeof(Mark));
  // Each pass reaches one level further up, so there are no more passes than levels.
  for (;; std::swap(marks, spread)) {
    if (halo) halo->forward(queue, marks, marks);
    std::int64_t added = 0;
    detail::launch_reduce(queue, count, detail::SpreadRefinementKernel{tree, marks, spread}, added);
    if (detail::distributed::sum(tree.communicator(), added) == 0) return marks;
  }
}
}  // namespace

Tree::Tree(Queue const& queue, Communicator const& communicator, Domain const& domain, int level)
    : Tree(queue, domain, uniform_leaves(queue, communicator, domain, level)) {}

Tree::Tree(Queue const& queue, Domain const& domain, detail::Leaves const& leaves)
    : domain_(domain), leaves_(leaves) {
  using detail::Duty;
  int const count = element_count();
  detail::Faces const faces{
      leaves, allocate<Neighbor>(queue, "trowel::dg::neighbors", std::size_t{2} * dimension() * count)};
  detail::launch(queue, count, detail::FindNeighborsKernel{domain, faces});
  auto const count_duties = [&](Duty first, Duty second) {
    std::int64_t counts = 0;
    detail::launch_reduce(queue, count, detail::CountDutiesKernel{faces, first, second}, counts);
    return std::pair<int, int>(counts / detail::one_upper, counts % detail::one_upper);
  };
  auto const [inner_mortars, boundary_faces] = count_duties(Duty::inner_mortar, Duty::boundary);
  auto const [shared_as_large, interfaces] = count_duties(Duty::shared_mortar_as_large, Duty::interface);
  int const shared_as_small =
      ghosts().extent(0) == 0 ? 0 : count_duties(Duty::shared_mortar_as_small, Duty::boundary).first;

  auto const mortars =
      allocate<Mortar>(queue, "trowel::dg::mortars", inner_mortars + shared_as_large + shared_as_small);
  auto const boundaries = allocate<BoundaryFace>(queue, "trowel::dg::boundaries", boundary_faces);
  detail::launch_scan(queue, count, detail::ListInnerFacesKernel{faces, mortars, boundaries});
  if (shared_as_large + shared_as_small > 0) {
    detail::launch_scan(queue, count, detail::ListSharedMortarsKernel{faces, mortars, inner_mortars});
  }
  queue.fence("trowel::dg::tree");
  neighbors_ = faces.neighbors;
  mortars_ = mortars;
  boundaries_ = boundaries;
  interface_count_ = interfaces;
  inner_mortar_count_ = inner_mortars;
  global_mortar_count_ =
      detail::distributed::sum(communicator(), std::int64_t{inner_mortars} + shared_as_large);
}

Tree Tree::from_levels(Queue const& queue, Communicator const& communicator, Domain const& domain,
                       std::vector<std::uint8_t> const& levels) {
  check_domain(domain);
  auto const count = static_cast<std::int64_t>(levels.size());
  std::int64_t const total = detail::distributed::sum(communicator, count),
                     first = detail::distributed::sum_before(communicator, count);
  auto const refusal = [&](std::string const& cause) {
    return InvalidArgument(fmt::format("trowel::dg::Tree::from_levels: of {} elements, {}", total, cause));
  };
  detail::MortonCurve const order{domain.dimension};
  std::vector<detail::CellKey> keys;
  std::uint64_t anchor = first_anchor(communicator, order, levels);
  detail::distributed::all_or_none(communicator, "trowel::dg::Tree::from_levels", [&] {
    if (count > max_elements) throw refusal(fmt::format("a rank holds only {}", max_elements));
    for (int const level : levels) {
      if (level > order.max_level() || anchor == order.span(0) || anchor % order.span(level) != 0) {
        throw refusal(fmt::format("number {} cannot have level {}", first + keys.size(), level));
      }
      keys.push_back(detail::MortonCurve::key(anchor, level));
      anchor += order.span(level);
    }
    if (first + count == total && anchor != order.span(0)) throw refusal("the last does not end the domain");
  });

  auto const leaves =
      detail::deal_leaves(queue, communicator, domain, to_device(queue, "trowel::dg::keys", keys));
  std::int64_t faces = 0;
  detail::launch_reduce(queue, leaves.own_count, detail::CountImbalanceKernel{domain, leaves}, faces);
  faces = detail::distributed::sum(communicator, faces);
  if (faces > 0) throw refusal(fmt::format("{} faces break the 2:1 balance", faces));
  return {queue, domain, leaves};
}

std::vector<std::uint8_t> Tree::levels(Queue const& queue) const {
  auto const keys = to_host(queue, Span<detail::CellKey const>(leaves_.keys.data(), element_count()));
  std::vector<std::uint8_t> result(keys.size());
  std::transform(keys.begin(), keys.end(), result.begin(), detail::MortonCurve::level);
  return result;
}

Tree Tree::refined(Queue const& queue, Box const& box) const {
  for (int axis = 0; axis < dimension(); ++axis) {
    if (std::isnan(box.lower[axis]) || std::isnan(box.upper[axis])) {
      throw InvalidArgument(fmt::format("trowel::dg::Tree::refined: along axis {} the box is [{}, {}]", axis,
                                        box.lower[axis], box.upper[axis]));
    }
  }
  auto const marks = allocate<Mark>(queue, "trowel::dg::marks", element_count());
  detail::launch(queue, element_count(), detail::MarkBoxKernel{*this, box, marks});
  return adapted(queue, marks);
}

Tree Tree::adapted(Queue const& queue, Span<Mark const> marks) const {
  detail::distributed::all_or_none(communicator(), "trowel::dg::Tree::adapted", [&] {
    if (marks.extent(0) == static_cast<std::size_t>(element_count())) return;
    throw InvalidArgument(fmt::format("trowel::dg::Tree::adapted: got {} marks in '{}' for {} elements",
                                      marks.extent(0), marks.label(), element_count()));
  });
  auto const settled = allocate<Mark>(queue, "trowel::dg::marks", element_count());
  std::int64_t count = 0;
  detail::launch_reduce(queue, element_count(),
                        detail::SettleMarksKernel{*this, balanced_marks(queue, *this, marks), settled},
                        count);
  std::int64_t const most = detail::distributed::max(communicator(), count);
  if (most >= detail::SettleMarksKernel::too_deep) {
    throw InvalidArgument(fmt::format("trowel::dg::Tree: cannot refine beyond level {}", max_level()));
  }
  if (most > max_elements) {
    throw InvalidArgument(fmt::format(
        "trowel::dg::Tree: refining gives {} elements, the limit is {} to a rank", most, max_elements));
  }
  auto const keys = allocate<detail::CellKey>(queue, "trowel::dg::keys", count);
  detail::launch_scan(queue, element_count(), detail::AdaptKeysKernel{curve(), leaves_.keys, settled, keys});
  return {queue, domain_, detail::deal_leaves(queue, communicator(), domain_, keys)};
}
}  // namespace trowel::dg
