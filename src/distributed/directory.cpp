#include <distributed/directory.hpp>

namespace trowel::detail::distributed {
std::vector<Place> find_owners(Transport& transport, std::int64_t owned, std::int64_t total,
                               std::vector<std::int64_t> const& indices) {
  std::int64_t const first = transport.sum_before(owned), part = total / transport.size() + 1;
  auto const keeper = [part](std::int64_t index) { return static_cast<int>(index / part); };

  Mail claims;
  if (owned > 0) {
    for (int rank = keeper(first); rank <= keeper(first + owned - 1); ++rank) claims[rank] = {first};
  }
  std::vector<std::int64_t> kept;
  for (auto const& [owner, words] : transport.deliver(claims)) kept.insert(kept.end(), {words[0], owner});

  Mail questions;
  for (std::int64_t index : indices) questions.try_emplace(keeper(index));
  Mail answers = transport.deliver(questions);
  for (auto& answer : answers) answer.second = kept;

  std::map<std::int64_t, int> owner_from;
  for (auto const& [rank, words] : transport.deliver(answers)) {
    for (std::size_t i = 0; i < words.size(); i += 2) owner_from[words[i]] = static_cast<int>(words[i + 1]);
  }
  std::vector<Place> places;
  places.reserve(indices.size());
  for (std::int64_t index : indices) {
    auto const& [start, owner] = *std::prev(owner_from.upper_bound(index));
    places.push_back({owner, index - start});
  }
  return places;
}
}  // namespace trowel::detail::distributed
