// How the leaves of a tree are dealt to the ranks. All calls are collective, and wait for the queue.
#pragma once
#include <trowel/dg/tree.hpp>

namespace trowel::dg::detail {
/// Where the part of `rank` begins, if `total` things are dealt evenly to `ranks`.
inline std::int64_t even_start(std::int64_t total, int rank, int ranks) {
  return total / ranks * rank + total % ranks * rank / ranks;
}

/// From consecutive pieces of any lengths to stretches of nearly equal length. Siblings that follow each
/// other stay on one rank, so a family merges or is born without messages.
///
/// The ghosts hold all elements that share a face or a mortar with an own one, if the tree is balanced.
Leaves deal_leaves(Queue const& queue, Communicator const& communicator, Domain const& domain,
                   Span<CellKey const> piece);

/// The own leaves of `from`, with those of other ranks as ghosts whose anchors this rank owns in `to`.
Leaves with_arrivals(Queue const& queue, Leaves const& from, Leaves const& to);
}  // namespace trowel::dg::detail
