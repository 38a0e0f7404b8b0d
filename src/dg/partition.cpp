#include <dg/partition.hpp>
#include <trowel/core/detail/sort.hpp>
#include <trowel/distributed/detail/collectives.hpp>

#include <algorithm>
#include <map>

namespace trowel::dg::detail {
/// A cell in each leaf that may share a face or a mortar with a given one.
struct Contacts {
  CellKey cells[6 * 4 + 8];
  int count = 0;

  KOKKOS_FUNCTION Contacts(Domain const& domain, CellKey leaf) {
    MortonCurve const curve{domain.dimension};
    for (int face = 0; face < 2 * curve.dimension; ++face) {
      if (!domain.periodic[axis_of(face)] && curve.is_on_border(leaf, face)) continue;
      for (int position = 0; position < small_face_count(curve.dimension); ++position) {
        cells[count++] = curve.facing(leaf, face, position);
      }
    }
    if (MortonCurve::level(leaf) == 0) return;
    // The other small elements of a mortar are siblings.
    for (int which = 0; which < curve.children(); ++which) {
      cells[count++] = curve.child(curve.parent(leaf), which);
    }
  }
};

struct TouchesOtherRank {
  Leaves leaves;
  Domain domain;

  KOKKOS_FUNCTION bool operator()(std::int64_t leaf) const {
    Contacts const contacts(domain, leaves.keys(leaf));
    bool touches = false;
    for (int k = 0; k < contacts.count; ++k) touches = touches || !leaves.owns(contacts.cells[k]);
    return touches;
  }
};

namespace {
struct NumberedKey {
  CellKey key;
  std::int64_t number;
};
using KeysByRank = std::map<int, std::vector<NumberedKey>>;

/// Who owns each position on the curve. This table of all ranks lives only while a tree is made.
class CurveOwners {
 public:
  /// `begin` is the end of the curve on a rank without leaves.
  CurveOwners(Communicator const& communicator, MortonCurve curve, std::uint64_t begin)
      : begins_(distributed::all_gather(communicator, static_cast<std::int64_t>(begin))) {
    begins_.push_back(static_cast<std::int64_t>(curve.span(0)));
    for (int rank = communicator.size() - 1; rank >= 0; --rank)
      begins_[rank] = std::min(begins_[rank], begins_[rank + 1]);
  }

  std::uint64_t begin(int rank) const { return begins_[rank]; }

  int owner(CellKey cell) const {
    auto const position = static_cast<std::int64_t>(MortonCurve::anchor(cell));
    return static_cast<int>(std::upper_bound(begins_.begin(), begins_.end(), position) - begins_.begin()) - 1;
  }

 private:
  std::vector<std::int64_t> begins_;
};

std::vector<CellKey> rebalanced(Communicator const& communicator, MortonCurve curve,
                                std::vector<CellKey> const& piece, std::int64_t total) {
  std::int64_t number = distributed::sum_before(communicator, static_cast<std::int64_t>(piece.size()));
  std::map<int, std::vector<CellKey>> leaving;
  std::vector<CellKey> staying;
  int rank = 0;
  std::int64_t rank_end = even_start(total, 1, communicator.size());
  for (CellKey const key : piece) {
    // Never falls along the curve, and is the same for siblings that follow each other.
    std::int64_t const family_start = number++ - curve.which_child(key);
    while (family_start >= rank_end) rank_end = even_start(total, ++rank + 1, communicator.size());
    (rank == communicator.rank() ? staying : leaving[rank]).push_back(key);
  }
  auto pieces = distributed::deliver(communicator, std::move(leaving));
  pieces[communicator.rank()] = std::move(staying);
  std::vector<CellKey> keys;
  for (auto const& [source, part] : pieces) keys.insert(keys.end(), part.begin(), part.end());
  return keys;
}

/// Sends `outgoing`, and makes what arrives the ghosts.
void receive_ghosts(Queue const& queue, KeysByRank outgoing, std::vector<CellKey> keys, Leaves& leaves) {
  std::vector<std::int64_t> numbers;
  for (auto const& [source, arrived] : distributed::deliver(leaves.communicator, std::move(outgoing))) {
    for (auto const& [key, number] : arrived) {
      keys.push_back(key);
      numbers.push_back(number);
    }
  }
  leaves.keys = to_device(queue, "trowel::dg::keys", keys);
  leaves.ghosts = to_device(queue, "trowel::dg::ghosts", numbers);
}
}  // namespace

Leaves deal_leaves(Queue const& queue, Communicator const& communicator, Domain const& domain,
                   Span<CellKey const> piece) {
  MortonCurve const curve{domain.dimension};
  std::int64_t const total = distributed::sum(communicator, static_cast<std::int64_t>(piece.extent(0)));
  if (communicator.size() == 1) {
    return {communicator, curve, piece, piece.extent_int(0), 0, total, 0, curve.span(0)};
  }
  std::vector<CellKey> keys = rebalanced(communicator, curve, to_host(queue, piece), total);
  int const rank = communicator.rank(), count = static_cast<int>(keys.size());
  CurveOwners const owners(communicator, curve, count > 0 ? MortonCurve::anchor(keys[0]) : curve.span(0));
  Leaves leaves{communicator,
                curve,
                to_device(queue, "trowel::dg::keys", keys),
                count,
                distributed::sum_before(communicator, std::int64_t{count}),
                total,
                owners.begin(rank),
                owners.begin(rank + 1)};

  // Contact is mutual, so each rank knows who needs its leaves.
  KeysByRank outgoing;
  auto const on_border = select(queue, "trowel::dg::border_leaves", count, TouchesOtherRank{leaves, domain});
  for (int const leaf : to_host(queue, on_border)) {
    Contacts const contacts(domain, keys[leaf]);
    for (int k = 0; k < contacts.count; ++k) {
      if (leaves.owns(contacts.cells[k])) continue;
      std::vector<NumberedKey>& list = outgoing[owners.owner(contacts.cells[k])];
      if (list.empty() || list.back().key != keys[leaf]) list.push_back({keys[leaf], leaves.first + leaf});
    }
  }
  receive_ghosts(queue, std::move(outgoing), std::move(keys), leaves);
  return leaves;
}

Leaves with_arrivals(Queue const& queue, Leaves const& from, Leaves const& to) {
  if (from.communicator.size() == 1) return from;
  CurveOwners const owners(to.communicator, to.curve, to.begin);
  std::vector<CellKey> keys = to_host(queue, Span<CellKey const>(from.keys.data(), from.own_count));
  KeysByRank outgoing;
  for (int leaf = 0; leaf < from.own_count; ++leaf) {
    if (!to.owns(keys[leaf])) outgoing[owners.owner(keys[leaf])].push_back({keys[leaf], from.first + leaf});
  }
  Leaves leaves = from;
  receive_ghosts(queue, std::move(outgoing), std::move(keys), leaves);
  return leaves;
}
}  // namespace trowel::dg::detail
