#include <distributed/exchange.hpp>
#include <scatter/state.hpp>

#include <algorithm>
#include <numeric>

namespace trowel::detail::distributed {
namespace {
using IndexList = std::vector<std::int64_t>;

/// Indices without repeats, in rising order.
class RisingSet {
 public:
  void add(std::int64_t index) { indices_.push_back(index); }

  /// Call it once all are added.
  void settle() {
    if (!std::is_sorted(indices_.begin(), indices_.end())) std::sort(indices_.begin(), indices_.end());
    indices_.erase(std::unique(indices_.begin(), indices_.end()), indices_.end());
  }

  IndexList const& indices() const { return indices_; }
  std::int64_t size() const { return static_cast<std::int64_t>(indices_.size()); }

  /// The position of `index`, or -1. Pairs tend to come in order, so it first tries the one after the last.
  std::int64_t find(std::int64_t index) {
    if (indices_.empty() || index < indices_.front() || index > indices_.back()) return -1;
    if (next_ == size() || indices_[next_] != index)
      next_ = std::lower_bound(indices_.begin(), indices_.end(), index) - indices_.begin();
    return indices_[next_] == index ? next_++ : -1;
  }

 private:
  IndexList indices_;
  std::int64_t next_ = 0;
};

/// The source entries that travel between this rank and another.
struct Cargo {
  RisingSet sources;
  std::int64_t first_slot = 0;
};

/// Gives a cargo the next slots.
Parcel place_cargo(int rank, Cargo& cargo, std::int64_t& slots) {
  cargo.sources.settle();
  cargo.first_slot = slots;
  slots += cargo.sources.size();
  return {rank, cargo.first_slot, cargo.sources.size()};
}

struct PairList {
  IndexList sources, targets;

  void add(std::int64_t source, std::int64_t target) {
    sources.push_back(source);
    targets.push_back(target);
  }

  ScatterPlan into_plan(Queue const& queue, std::size_t source_extent, std::size_t destination_extent) {
    return scatter::PlanAccess::one_way(queue, IndexSet(source_extent, std::move(sources)),
                                        IndexSet(destination_extent, std::move(targets)));
  }
};

/// The pairs by source, which is below `slots`. Where no target repeats the order is free, and that of the
/// slots has the longest runs.
PairList by_slot(PairList const& pairs, std::int64_t slots) {
  IndexList places(slots + 1);
  for (std::int64_t slot : pairs.sources) ++places[slot + 1];
  std::partial_sum(places.begin(), places.end(), places.begin());
  PairList sorted = pairs;
  for (std::size_t i = 0; i < pairs.sources.size(); ++i) {
    std::int64_t const place = places[pairs.sources[i]]++;
    sorted.sources[place] = pairs.sources[i];
    sorted.targets[place] = pairs.targets[i];
  }
  return sorted;
}

/// `targets` has an entry for each slot of the parcels. Notes where each message would go.
bool find_stretches(IndexList const& targets, std::vector<Parcel>& parcels) {
  auto target = targets.begin();
  for (Parcel& parcel : parcels) {
    parcel.first_target = *target;
    for (std::int64_t i = 0; i < parcel.slots; ++i)
      if (*target++ != parcel.first_target + i) return false;
  }
  return true;
}
}  // namespace

Exchange make_exchange(Queue const& queue, int rank, std::vector<RoutedPair> const& pairs,
                       std::size_t source_extent, std::size_t destination_extent) {
  std::map<int, Cargo> outgoing, incoming;
  RisingSet received_targets;
  for (RoutedPair const& pair : pairs) {
    if (pair.to.rank != rank) outgoing[pair.to.rank].sources.add(pair.from.index);
    if (pair.from.rank == rank) continue;
    incoming[pair.from.rank].sources.add(pair.from.index);
    received_targets.add(pair.to.index);
  }
  received_targets.settle();
  auto const is_kept = [&](RoutedPair const& pair) {
    return pair.from.rank == rank && pair.to.rank == rank && received_targets.find(pair.to.index) >= 0;
  };
  Cargo kept;
  for (RoutedPair const& pair : pairs)
    if (is_kept(pair)) kept.sources.add(pair.from.index);

  std::vector<Parcel> packed_parcels, unpacked_parcels;
  IndexList packed_sources;
  std::int64_t slots = 0;
  auto const pack = [&](int to, Cargo& cargo) {
    packed_parcels.push_back(place_cargo(to, cargo, slots));
    packed_sources.insert(packed_sources.end(), cargo.sources.indices().begin(),
                          cargo.sources.indices().end());
  };
  for (auto& [to, cargo] : outgoing) pack(to, cargo);
  std::int64_t const first_unpacked = slots;
  if (kept.sources.size() > 0) {
    pack(rank, kept);
    unpacked_parcels.push_back(packed_parcels.back());
  }
  std::int64_t const packed_slots = slots;
  for (auto& [from, cargo] : incoming) unpacked_parcels.push_back(place_cargo(from, cargo, slots));
  std::int64_t const unpacked_slots = slots - first_unpacked;

  PairList local, unpacked;
  for (RoutedPair const& pair : pairs) {
    if (pair.to.rank != rank) continue;
    if (pair.from.rank != rank || is_kept(pair)) {
      Cargo& cargo = pair.from.rank == rank ? kept : incoming[pair.from.rank];
      unpacked.add(cargo.first_slot - first_unpacked + cargo.sources.find(pair.from.index), pair.to.index);
    } else {
      local.add(pair.from.index, pair.to.index);
    }
  }
  bool const is_distinct = unpacked.targets.size() == received_targets.indices().size();
  if (is_distinct) unpacked = by_slot(unpacked, unpacked_slots);
  bool const is_direct = is_distinct && received_targets.size() == unpacked_slots &&
                         find_stretches(unpacked.targets, unpacked_parcels);

  return {source_extent,
          destination_extent,
          {packed_parcels, 0, packed_slots,
           ScatterPlan(queue, IndexSet(source_extent, std::move(packed_sources)), IndexSet(packed_slots))},
          {unpacked_parcels, first_unpacked, unpacked_slots,
           unpacked.into_plan(queue, unpacked_slots, destination_extent)},
          local.into_plan(queue, source_extent, destination_extent),
          is_direct};
}
}  // namespace trowel::detail::distributed
