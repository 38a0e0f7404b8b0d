#pragma once
#include <trowel/fields/detail/array.hpp>

namespace trowel::detail {
/// The bytes of an array as equal runs of contiguous bytes, with as few axes as describe their places.
struct Footprint {
  explicit Footprint(ArrayBytes const& array) : Footprint(array, array, array) {}

  /// Of one side of a copy, cut so that both sides have the same runs in the same order: the destination's.
  Footprint(ArrayBytes const& side, ArrayBytes const& source, ArrayBytes const& destination);

  bool empty() const { return run_bytes == 0; }
  std::uintptr_t begin() const { return reinterpret_cast<std::uintptr_t>(data); }
  std::uintptr_t end() const { return begin() + span_bytes; }

  char* data;
  std::int64_t run_bytes;
  std::int64_t span_bytes;  ///< from the first byte to the last
  int rank = 0;
  ByteAxis axes[max_view_rank];
};

bool interleaved_overlap(Footprint const& a, Footprint const& b);

/// Whether a byte belongs to both. Two columns of one matrix do not overlap.
inline bool overlap(Footprint const& a, Footprint const& b) {
  return a.begin() < b.end() && b.begin() < a.end() && interleaved_overlap(a, b);
}
}  // namespace trowel::detail
