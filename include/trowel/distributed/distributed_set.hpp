#pragma once
#include <trowel/scatter/index_set.hpp>

#include <optional>
#include <utility>

namespace trowel {
namespace detail::distributed {
struct SetDescription {
  std::size_t extent;  ///< of this rank's arrays
  std::size_t owned;   ///< their leading entries, which have global numbers
  IndexSet indices;
  bool is_global = false;
  std::optional<IndexSet> ranks = {};
};
}  // namespace detail::distributed

/// One rank's part of one side of a distributed scatter: the length of its own array, and the entries, on any
/// ranks, that its pairs name.
///
/// `Indices` and `Ranks` are a `Stride`, a `std::vector`, or a rank-1 View in host or device memory.
class DistributedSet {
  using Description = detail::distributed::SetDescription;

 public:
  /// Entries of this rank's own array.
  DistributedSet(IndexSet const& local) : description_{local.extent(), local.extent(), local} {}

  /// Global indices, which count through the `owned` entries of rank 0, then those of rank 1, and so on.
  template <class Indices = std::vector<std::int64_t>>
  static DistributedSet global(std::size_t owned, Indices indices) {
    return DistributedSet(Description{owned, owned, IndexSet(0, std::move(indices)), true});
  }

  /// Each b of the list `blocks` stands for the `block_size` global indices from `b * block_size` on.
  template <class Indices = std::vector<std::int64_t>>
  static DistributedSet global_blocks(std::size_t owned, int block_size, Indices blocks) {
    return DistributedSet(
        Description{owned, owned, IndexSet::blocked(0, block_size, std::move(blocks)), true});
  }

  /// The entry `indices[i]` of the array of rank `ranks[i]`.
  template <class Ranks = std::vector<int>, class Indices = std::vector<std::int64_t>>
  static DistributedSet on_ranks(std::size_t owned, Ranks ranks, Indices indices) {
    return DistributedSet(
        Description{owned, owned, IndexSet(0, std::move(indices)), false, IndexSet(0, std::move(ranks))});
  }

  /// For Trowel's own use.
  explicit DistributedSet(Description parts) : description_(std::move(parts)) {}
  Description const& description() const { return description_; }

 private:
  Description description_;
};
}  // namespace trowel
