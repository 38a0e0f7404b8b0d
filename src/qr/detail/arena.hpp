#pragma once
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <vector>

namespace trowel::detail::qr {
struct Block {
  char* start = nullptr;
  std::size_t bytes = 0;

  double* values() const { return reinterpret_cast<double*>(start); }
};

/// Hands out aligned blocks of a few large allocations, by best fit. It never touches the memory.
class Arena {
 public:
  using Source = std::function<std::shared_ptr<void>(std::size_t bytes)>;

  /// The first allocation has at least `expected_bytes`; further ones follow if that was too little.
  Arena(Source source, std::size_t expected_bytes)
      : source_(std::move(source)), next_bytes_(expected_bytes) {}

  Block take(std::size_t bytes);
  /// Takes an empty block too.
  void give_back(Block block);

  /// Whether take() would need no allocation.
  bool has_room(std::size_t bytes) const { return !by_size_.empty() && by_size_.rbegin()->first >= bytes; }

  void for_each_gap(std::function<void(Block)> const& visit) const {
    for (auto const& [start, bytes] : by_start_) visit({start, bytes});
  }

 private:
  using Gaps = std::map<char*, std::size_t>;
  void grow(std::size_t bytes);
  void remove(Gaps::iterator gap);

  Source source_;
  std::size_t next_bytes_, total_bytes_ = 0;
  std::vector<std::shared_ptr<void>> allocations_;
  Gaps by_start_;
  std::set<std::pair<std::size_t, char*>> by_size_;
};
}  // namespace trowel::detail::qr
