#pragma once
#include <trowel/core/queue.hpp>

#include <cstdint>

namespace trowel {
/// Some of `extent` entities, such as the cells of a region: a list of indices, checked once.
/// Shares `indices`: do not change them while the group lives. They may be in any order, and may repeat.
class Group {
 public:
  /// Waits for `queue`. \throws InvalidArgument if an index is outside [0, extent).
  Group(Queue const& queue, std::int64_t extent, Span<int const> indices);

  std::int64_t extent() const { return extent_; }
  std::int64_t size() const { return static_cast<std::int64_t>(indices_.size()); }
  Span<int const> const& indices() const { return indices_; }

 private:
  std::int64_t extent_;
  Span<int const> indices_;
};
}  // namespace trowel
