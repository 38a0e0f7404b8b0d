// Questions about global numbers, which no rank can answer alone. Each rank collects one range of the numbers
// from all that hold them, and answers for it. All calls but those of NumberIndex are collective.
#pragma once
#include <trowel/distributed/communicator.hpp>

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace trowel::detail::mesh {
/// Finds a global number's place in a rank's own list.
class NumberIndex {
 public:
  explicit NumberIndex(std::vector<std::int64_t> const& numbers);

  /// -1 if it is not there.
  int find(std::int64_t number) const;

  /// A number that is there more than once.
  std::optional<std::int64_t> repeated() const;

 private:
  std::vector<std::pair<std::int64_t, int>> sorted_;
};

/// (i, rank), ascending, for each other rank that also lists `numbers[i]`.
std::vector<std::pair<int, int>> other_holders(Communicator const& communicator,
                                               std::vector<std::int64_t> const& numbers);

/// For each of `numbers`, the sum of the `counts` of all lower numbers on all ranks. No number is listed
/// twice.
std::vector<std::int64_t> sums_before(Communicator const& communicator,
                                      std::vector<std::int64_t> const& numbers,
                                      std::vector<int> const& counts);
}  // namespace trowel::detail::mesh
