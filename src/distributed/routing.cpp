#include <distributed/routing.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace trowel::detail::distributed {
namespace {
constexpr std::size_t words_per_pair = 5;

/// One message holds all of a rank's pairs at worst, and MPI counts its words in an `int`.
constexpr std::int64_t most_pairs = std::int64_t{1} << 28;

/// `a * b + c`, or a value outside every extent if that overflows.
std::int64_t saturated(std::int64_t a, std::int64_t b, std::int64_t c) {
  bool const overflows = __builtin_mul_overflow(a, b, &a) || __builtin_add_overflow(a, c, &a);
  return overflows ? std::numeric_limits<std::int64_t>::max() : a;
}

std::vector<std::int64_t> spelled_out(Queue const& queue, char const* name, IndexSet const& set) {
  scatter::IndexDescription const& description = set.description();
  auto const [first, step, count] = description.stride;
  int const block = description.block_size;
  if (block < 1)
    throw InvalidArgument(fmt::format("`{}` has the block size {}, which is not positive", name, block));
  if (count < 0 || count > most_pairs / block) {
    throw InvalidArgument(fmt::format("`{}` has {} indices; a rank lists from 0 to {}", name,
                                      saturated(count, block, 0), most_pairs));
  }
  scatter::RawIndices list = description.list;
  std::vector<char> copy;
  if (on_gpu && !description.on_host && list.bytes > 0 && count > 0) {
    copy.resize(((count - 1) * list.stride + 1) * list.bytes);
    copy_bytes_to_host(queue, list.data, copy.data(), copy.size());
    queue.fence("trowel::distributed::read_indices");
    list.data = copy.data();
  }
  std::vector<std::int64_t> indices;
  indices.reserve(count * block);
  for (std::int64_t i = 0; i < count; ++i) {
    std::int64_t const index = list.bytes > 0 ? list(i) : saturated(i, step, first);
    for (int j = 0; j < block; ++j) indices.push_back(saturated(index, block, j));
  }
  return indices;
}

void check_range(char const* name, char const* kind, std::vector<std::int64_t> const& values,
                 std::int64_t limit) {
  auto const bad = std::find_if(values.begin(), values.end(),
                                [&](std::int64_t value) { return value < 0 || value >= limit; });
  if (bad == values.end()) return;
  throw InvalidArgument(fmt::format("`{}` has the {} {} at position {}, outside [0, {})", name, kind, *bad,
                                    bad - values.begin(), limit));
}

/// One side's list on its way to places.
struct Listing {
  char const* name;
  SetDescription const& set;
  std::int64_t total;
  std::vector<std::int64_t> indices = {}, ranks = {};

  void read(Queue const& queue, Transport const& transport) {
    indices = spelled_out(queue, name, set.indices);
    if (set.is_global) return check_range(name, "global index", indices, total);
    if (!set.ranks) return check_range(name, "index", indices, static_cast<std::int64_t>(set.extent));
    ranks = spelled_out(queue, name, *set.ranks);
    if (ranks.size() != indices.size()) {
      throw InvalidArgument(fmt::format("`{}` has {} ranks and {} indices; they must be equally many", name,
                                        ranks.size(), indices.size()));
    }
    check_range(name, "rank", ranks, transport.size());
  }

  /// Collective.
  std::vector<Place> places(Transport& transport) const {
    std::vector<Place> found;
    if (transport.sum(set.is_global) > 0) {
      std::vector<std::int64_t> const none;
      found =
          find_owners(transport, static_cast<std::int64_t>(set.owned), total, set.is_global ? indices : none);
    }
    for (std::size_t i = found.size(); i < indices.size(); ++i)
      found.push_back({set.ranks ? static_cast<int>(ranks[i]) : transport.rank(), indices[i]});
    return found;
  }

  /// Only its owner can check an index that came with a rank.
  void check_arrival(int own_rank, Place place, Place listed) const {
    if (place.rank != own_rank || (place.index >= 0 && static_cast<std::size_t>(place.index) < set.extent))
      return;
    throw InvalidArgument(
        fmt::format("`{}` of rank {} has the index {} at position {}, outside this rank's [0, {})", name,
                    listed.rank, place.index, listed.index, set.extent));
  }
};

Mail address_pairs(std::vector<Place> const& from, std::vector<Place> const& to) {
  Mail mail;
  for (std::size_t i = 0; i < from.size(); ++i) {
    auto const write_to = [&](int rank) {
      std::vector<std::int64_t>& words = mail[rank];
      words.insert(words.end(),
                   {from[i].rank, from[i].index, to[i].rank, to[i].index, static_cast<std::int64_t>(i)});
    };
    write_to(from[i].rank);
    if (to[i].rank != from[i].rank) write_to(to[i].rank);
  }
  return mail;
}
}  // namespace

std::int64_t total_owned(Transport& transport, std::size_t owned) {
  transport.all_or_none([&] {
    std::size_t const most = std::numeric_limits<std::int64_t>::max() / 2 / transport.size();
    if (owned > most) throw InvalidArgument(fmt::format("it owns {} entries; the limit is {}", owned, most));
  });
  return transport.sum(static_cast<std::int64_t>(owned));
}

std::vector<RoutedPair> route_pairs(Queue const& queue, Transport& transport, SetDescription const& from,
                                    SetDescription const& to) {
  Listing sources{"from", from, total_owned(transport, from.owned)},
      targets{"to", to, total_owned(transport, to.owned)};
  transport.all_or_none([&] {
    sources.read(queue, transport);
    targets.read(queue, transport);
    if (sources.indices.size() != targets.indices.size()) {
      throw InvalidArgument(fmt::format("`from` has {} indices and `to` has {}; they must be equally many",
                                        sources.indices.size(), targets.indices.size()));
    }
  });
  std::vector<Place> const from_places = sources.places(transport), to_places = targets.places(transport);
  Mail const mail = transport.deliver(address_pairs(from_places, to_places));

  std::vector<RoutedPair> pairs;
  transport.all_or_none([&] {
    for (auto const& [lister, words] : mail) {
      for (std::size_t i = 0; i < words.size(); i += words_per_pair) {
        RoutedPair const pair{{static_cast<int>(words[i]), words[i + 1]},
                              {static_cast<int>(words[i + 2]), words[i + 3]},
                              {lister, words[i + 4]}};
        sources.check_arrival(transport.rank(), pair.from, pair.listed);
        targets.check_arrival(transport.rank(), pair.to, pair.listed);
        pairs.push_back(pair);
      }
    }
  });
  return pairs;
}
}  // namespace trowel::detail::distributed
