// Brings each pair from the rank that lists it to the ranks that own its ends.
#pragma once
#include <distributed/directory.hpp>
#include <trowel/distributed/distributed_set.hpp>

namespace trowel::detail::distributed {
struct RoutedPair {
  Place from, to;
  Place listed;  ///< the rank that listed it, and its position there
};

/// Collective. The pairs of which this rank owns an end, in the order of their listing.
/// \throws InvalidArgument on all ranks if one rank's sets are bad.
std::vector<RoutedPair> route_pairs(Queue const& queue, Transport& transport, SetDescription const& from,
                                    SetDescription const& to);

/// Collective. \throws InvalidArgument on all ranks if one's count could make the sum overflow.
std::int64_t total_owned(Transport& transport, std::size_t owned);
}  // namespace trowel::detail::distributed
