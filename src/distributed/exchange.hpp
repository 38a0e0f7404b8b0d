// One direction of a distributed scatter on one rank: its messages, and the plans around them.
//
// A buffer has a slot for each value that travels: first those sent, by rank, then those kept, then those
// received. A message holds each source entry once, in rising order, which both of its ends can work out
// alone.
#pragma once
#include <distributed/routing.hpp>
#include <trowel/scatter/scatter_plan.hpp>

namespace trowel::detail::distributed {
/// The slots of one message, or those that a rank keeps for itself.
struct Parcel {
  int rank;
  std::int64_t first_slot, slots;
  std::int64_t first_target = 0;  ///< if the exchange `can_receive_directly`
};

/// Consecutive parcels, none of them empty, and the plan that fills or empties them.
struct Load {
  std::vector<Parcel> parcels;
  std::int64_t first_slot, slots;
  ScatterPlan plan;  ///< counts slots from `first_slot`
};

struct Exchange {
  std::size_t source_extent, destination_extent;
  Load packed;    ///< what is sent, and then what is kept
  Load unpacked;  ///< what is kept, and then what is received

  /// Pairs within the rank. Those that share a target with a message are kept in the buffer instead, so that
  /// one plan combines all of a target's pairs in their order.
  ScatterPlan local;

  /// Whether each message fills a stretch of the destination of its own, and nothing is kept.
  bool can_receive_directly;

  std::int64_t slots() const { return unpacked.first_slot + unpacked.slots; }
};

/// Waits for `queue`, and does not communicate.
Exchange make_exchange(Queue const& queue, int rank, std::vector<RoutedPair> const& pairs,
                       std::size_t source_extent, std::size_t destination_extent);
}  // namespace trowel::detail::distributed
