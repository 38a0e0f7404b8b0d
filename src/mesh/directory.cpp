#include <mesh/detail/directory.hpp>
#include <trowel/distributed/detail/collectives.hpp>

#include <algorithm>
#include <limits>
#include <map>

namespace trowel::detail::mesh {
namespace {
/// Gives each rank an equal range of the numbers that are in use.
class Ranges {
 public:
  Ranges(Communicator const& communicator, std::vector<std::int64_t> const& numbers) {
    std::int64_t low = std::numeric_limits<std::int64_t>::max(), high = 0;
    for (std::int64_t number : numbers) {
      low = std::min(low, number);
      high = std::max(high, number);
    }
    lowest_ = distributed::min(communicator, low);
    width_ =
        static_cast<std::uint64_t>(distributed::max(communicator, high) - lowest_) / communicator.size() + 1;
  }

  int keeper(std::int64_t number) const { return static_cast<int>((number - lowest_) / width_); }

 private:
  std::int64_t lowest_;
  std::uint64_t width_;
};

/// A number, which came from `rank` at `place` in its message.
struct Listing {
  std::int64_t number;
  int rank, place;
};

struct Holder {
  int place, rank;
};

class Directory {
 public:
  Directory(Communicator const& communicator, std::vector<std::int64_t> const& numbers) {
    Ranges const ranges(communicator, numbers);
    std::map<int, std::vector<std::int64_t>> questions;
    for (int i = 0; i < static_cast<int>(numbers.size()); ++i) {
      int const keeper = ranges.keeper(numbers[i]);
      questions[keeper].push_back(numbers[i]);
      asked[keeper].push_back(i);
    }
    for (auto const& [rank, list] : distributed::deliver(communicator, std::move(questions))) {
      for (int i = 0; i < static_cast<int>(list.size()); ++i) listings.push_back({list[i], rank, i});
    }
    std::sort(listings.begin(), listings.end(), [](Listing a, Listing b) { return a.number < b.number; });
  }

  /// The places of the numbers that this rank sent to each keeper.
  std::map<int, std::vector<int>> asked;
  /// Those that this rank keeps, ascending.
  std::vector<Listing> listings;
};
}  // namespace

NumberIndex::NumberIndex(std::vector<std::int64_t> const& numbers) : sorted_(numbers.size()) {
  for (int i = 0; i < static_cast<int>(numbers.size()); ++i) sorted_[i] = {numbers[i], i};
  std::sort(sorted_.begin(), sorted_.end());
}

int NumberIndex::find(std::int64_t number) const {
  auto const found = std::lower_bound(sorted_.begin(), sorted_.end(), std::pair(number, 0));
  return found != sorted_.end() && found->first == number ? found->second : -1;
}

std::optional<std::int64_t> NumberIndex::repeated() const {
  auto const found =
      std::adjacent_find(sorted_.begin(), sorted_.end(), [](auto a, auto b) { return a.first == b.first; });
  if (found == sorted_.end()) return std::nullopt;
  return found->first;
}

std::vector<std::pair<int, int>> other_holders(Communicator const& communicator,
                                               std::vector<std::int64_t> const& numbers) {
  Directory const directory(communicator, numbers);
  std::map<int, std::vector<Holder>> answers;
  auto const& listings = directory.listings;
  for (auto first = listings.begin(), last = first; first != listings.end(); first = last) {
    last = std::find_if(first, listings.end(), [&](Listing next) { return next.number != first->number; });
    for (auto holder = first; holder != last; ++holder) {
      for (auto other = first; other != last; ++other) {
        if (other != holder) answers[holder->rank].push_back({holder->place, other->rank});
      }
    }
  }
  std::vector<std::pair<int, int>> holders;
  for (auto const& [keeper, list] : distributed::deliver(communicator, std::move(answers))) {
    std::vector<int> const& places = directory.asked.at(keeper);
    for (Holder const holder : list) holders.emplace_back(places[holder.place], holder.rank);
  }
  std::sort(holders.begin(), holders.end());
  return holders;
}

std::vector<std::int64_t> sums_before(Communicator const& communicator,
                                      std::vector<std::int64_t> const& numbers,
                                      std::vector<int> const& counts) {
  Directory const directory(communicator, numbers);
  std::map<int, std::vector<std::int64_t>> values;
  for (auto const& [keeper, places] : directory.asked) {
    std::vector<std::int64_t>& list = values[keeper];
    for (int i : places) list.push_back(counts[i]);
  }
  values = distributed::deliver(communicator, std::move(values));

  std::int64_t total = 0;
  for (Listing const listing : directory.listings) total += values[listing.rank][listing.place];
  std::int64_t sum = distributed::sum_before(communicator, total);
  for (Listing const listing : directory.listings)
    sum += std::exchange(values[listing.rank][listing.place], sum);

  std::vector<std::int64_t> sums(numbers.size());
  for (auto const& [keeper, list] : distributed::deliver(communicator, std::move(values))) {
    std::vector<int> const& places = directory.asked.at(keeper);
    for (std::size_t k = 0; k < list.size(); ++k) sums[places[k]] = list[k];
  }
  return sums;
}
}  // namespace trowel::detail::mesh
