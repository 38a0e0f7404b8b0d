#include <dg/adapt_kernels.hpp>
#include <dg/connect_kernels.hpp>
#include <trowel/core/detail/launch.hpp>
#include <trowel/core/memory.hpp>
#include <trowel/dg/tree.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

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

Span<detail::CellKey> uniform_keys(Queue const& queue, Domain const& domain, int level) {
  check_domain(domain);
  if (level < 0 || std::pow(2.0, 1.0 * domain.dimension * level) > Tree::max_elements) {
    throw InvalidArgument(
        fmt::format("trowel::dg::Tree: got level {} in {}D; need a level from 0, and at most {} elements",
                    level, domain.dimension, Tree::max_elements));
  }
  auto const keys = allocate<detail::CellKey>(queue, "trowel::dg::keys", 1 << domain.dimension * level);
  detail::launch(queue, keys.extent(0), detail::UniformKeysKernel{{domain.dimension}, level, keys});
  return keys;
}
}  // namespace

Tree::Tree(Queue const& queue, Domain const& domain, int level)
    : Tree(queue, domain, uniform_keys(queue, domain, level)) {}

Tree::Tree(Queue const& queue, Domain const& domain, Span<detail::CellKey const> keys)
    : domain_(domain), keys_(keys) {
  auto const neighbors = allocate<Neighbor>(queue, "trowel::dg::neighbors", keys.extent(0) * 2 * dimension());
  std::int64_t counts = 0;
  detail::launch_reduce(queue, element_count(), detail::FindNeighborsKernel{domain, keys, neighbors}, counts);

  auto const mortars = allocate<Mortar>(queue, "trowel::dg::mortars", counts / detail::one_mortar);
  auto const boundaries =
      allocate<BoundaryFace>(queue, "trowel::dg::boundaries", counts % detail::one_mortar);
  detail::launch_scan(queue, element_count(),
                      detail::ListFacesKernel{curve(), keys, neighbors, mortars, boundaries});
  queue.fence("trowel::dg::tree");
  neighbors_ = neighbors;
  mortars_ = mortars;
  boundaries_ = boundaries;
}

Tree Tree::from_levels(Queue const& queue, Domain const& domain, std::vector<std::uint8_t> const& levels) {
  check_domain(domain);
  auto const refusal = [&](std::string const& cause) {
    return InvalidArgument(
        fmt::format("trowel::dg::Tree::from_levels: of {} elements, {}", levels.size(), cause));
  };
  if (levels.size() > max_elements) throw refusal(fmt::format("a tree holds only {}", max_elements));
  detail::MortonCurve const order{domain.dimension};
  std::vector<detail::CellKey> keys;
  std::uint64_t anchor = 0;
  for (int const level : levels) {
    if (level > order.max_level() || anchor == order.span(0) || anchor % order.span(level) != 0) {
      throw refusal(fmt::format("number {} cannot have level {}", keys.size(), level));
    }
    keys.push_back(detail::MortonCurve::key(anchor, level));
    anchor += order.span(level);
  }
  if (anchor != order.span(0)) throw refusal("the last does not end the domain");

  auto const device_keys = to_device(queue, "trowel::dg::keys", keys);
  std::int64_t faces = 0;
  detail::launch_reduce(queue, device_keys.extent(0), detail::CountImbalanceKernel{domain, device_keys},
                        faces);
  if (faces > 0) throw refusal(fmt::format("{} faces break the 2:1 balance", faces));
  return {queue, domain, device_keys};
}

std::vector<std::uint8_t> Tree::levels(Queue const& queue) const {
  auto const keys = to_host(queue, keys_);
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
  if (marks.extent(0) != keys_.extent(0)) {
    throw InvalidArgument(fmt::format("trowel::dg::Tree::adapted: got {} marks in '{}' for {} elements",
                                      marks.extent(0), marks.label(), element_count()));
  }
  auto next = allocate<Mark>(queue, "trowel::dg::marks", element_count());
  auto spare = allocate<Mark>(queue, "trowel::dg::marks", element_count());
  // Each pass reaches one level further up, so there are no more passes than levels.
  for (std::int64_t added = 1; added > 0; std::swap(next, spare)) {
    detail::launch_reduce(queue, element_count(), detail::SpreadRefinementKernel{*this, marks, next}, added);
    marks = next;
  }

  std::int64_t count = 0;
  detail::launch_reduce(queue, element_count(), detail::SettleMarksKernel{*this, marks, next}, count);
  if (count >= detail::SettleMarksKernel::too_deep) {
    throw InvalidArgument(fmt::format("trowel::dg::Tree: cannot refine beyond level {}", max_level()));
  }
  if (count > max_elements) {
    throw InvalidArgument(
        fmt::format("trowel::dg::Tree: refining gives {} elements, the limit is {}", count, max_elements));
  }
  auto const keys = allocate<detail::CellKey>(queue, "trowel::dg::keys", count);
  detail::launch_scan(queue, element_count(), detail::AdaptKeysKernel{curve(), keys_, next, keys});
  return {queue, domain_, keys};
}
}  // namespace trowel::dg
