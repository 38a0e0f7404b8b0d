#include <distributed/exchange.hpp>

#include <algorithm>

namespace trowel::detail::distributed {
namespace {
using IndexList = std::vector<std::int64_t>;
using PairList = std::vector<std::pair<std::int64_t, std::int64_t>>;

void make_set(IndexList& indices) {
  std::sort(indices.begin(), indices.end());
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
}

IndexWindow joint_window(IndexWindow a, IndexWindow b) {
  if (a.span == 0 || b.span == 0) return a.span == 0 ? b : a;
  std::int64_t const first = std::min(a.first, b.first);
  return {first, std::max(a.first + a.span, b.first + b.span) - first};
}

ScatterPlan plan_for(Queue const& queue, PairList const& pairs, std::size_t source_extent,
                     std::size_t destination_extent) {
  IndexList from, to;
  for (auto const& [source, target] : pairs) {
    from.push_back(source);
    to.push_back(target);
  }
  return {queue, IndexSet(source_extent, std::move(from)), IndexSet(destination_extent, std::move(to))};
}

/// The source entries that travel between this rank and another.
struct Cargo {
  IndexList sources;
  std::int64_t first_slot = 0;

  std::int64_t slot_of(std::int64_t source) const {
    return first_slot + (std::lower_bound(sources.begin(), sources.end(), source) - sources.begin());
  }
};

/// Gives a cargo the next slots.
Neighbour place_cargo(int rank, Cargo& cargo, std::int64_t& slots) {
  make_set(cargo.sources);
  cargo.first_slot = slots;
  slots += static_cast<std::int64_t>(cargo.sources.size());
  return {rank, cargo.first_slot, slots - cargo.first_slot};
}

/// `unpacked` has one pair for each received slot, in order. Notes where each message would go.
bool find_stretches(PairList const& unpacked, std::vector<Neighbour>& receives) {
  auto pair = unpacked.begin();
  for (Neighbour& neighbour : receives) {
    neighbour.first_target = pair->second;
    for (std::int64_t i = 0; i < neighbour.slots; ++i, ++pair)
      if (pair->second != neighbour.first_target + i) return false;
  }
  return true;
}
}  // namespace

Exchange make_exchange(Queue const& queue, int rank, std::vector<RoutedPair> const& pairs,
                       std::size_t source_extent, std::size_t destination_extent) {
  std::map<int, Cargo> outgoing, incoming;
  IndexList received_targets;
  for (RoutedPair const& pair : pairs) {
    if (pair.to.rank != rank) outgoing[pair.to.rank].sources.push_back(pair.from.index);
    if (pair.from.rank == rank) continue;
    incoming[pair.from.rank].sources.push_back(pair.from.index);
    received_targets.push_back(pair.to.index);
  }
  make_set(received_targets);
  auto const is_buffered = [&](RoutedPair const& pair) {
    return std::binary_search(received_targets.begin(), received_targets.end(), pair.to.index);
  };
  Cargo kept;
  for (RoutedPair const& pair : pairs)
    if (pair.from.rank == rank && pair.to.rank == rank && is_buffered(pair))
      kept.sources.push_back(pair.from.index);

  std::vector<Neighbour> sends, receives;
  std::int64_t slots = 0;
  PairList packed, local, unpacked;
  auto const pack = [&](int to, Cargo& cargo) {
    Neighbour const neighbour = place_cargo(to, cargo, slots);
    for (std::int64_t source : cargo.sources) packed.emplace_back(source, packed.size());
    return neighbour;
  };
  for (auto& [to, cargo] : outgoing) sends.push_back(pack(to, cargo));
  pack(rank, kept);
  std::int64_t const first_received = slots;
  for (auto& [from, cargo] : incoming) receives.push_back(place_cargo(from, cargo, slots));

  for (RoutedPair const& pair : pairs) {
    if (pair.to.rank != rank) continue;
    if (is_buffered(pair)) {
      Cargo const& cargo = pair.from.rank == rank ? kept : incoming[pair.from.rank];
      unpacked.emplace_back(cargo.slot_of(pair.from.index), pair.to.index);
    } else {
      local.emplace_back(pair.from.index, pair.to.index);
    }
  }
  // Where no target repeats the order is free, and that of the slots has the longest runs.
  bool const is_distinct = unpacked.size() == received_targets.size();
  if (is_distinct) std::sort(unpacked.begin(), unpacked.end());
  bool const is_direct = is_distinct &&
                         static_cast<std::int64_t>(unpacked.size()) == slots - first_received &&
                         find_stretches(unpacked, receives);

  Exchange exchange{source_extent,
                    destination_extent,
                    sends,
                    receives,
                    kept.first_slot,
                    first_received,
                    slots,
                    {},
                    {},
                    is_direct,
                    plan_for(queue, packed, source_extent, slots),
                    plan_for(queue, local, source_extent, destination_extent),
                    plan_for(queue, unpacked, slots, destination_extent)};
  exchange.read = joint_window(exchange.pack.from_window(), exchange.local.from_window());
  exchange.written = exchange.unpack.to_window();
  return exchange;
}
}  // namespace trowel::detail::distributed
