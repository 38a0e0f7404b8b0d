#pragma once
#include <trowel/fields/detail/array.hpp>

namespace trowel::detail {
/// The bytes of an array as equal runs of contiguous bytes, with as few axes as describe their places.
struct Footprint {
  explicit Footprint(ArrayBytes const& array);

  bool empty() const { return run_bytes == 0; }
  std::int64_t runs() const;

  char* data;
  std::int64_t run_bytes;
  std::int64_t span_bytes;  ///< from the first byte to the last
  int rank = 0;
  ByteAxis axes[max_view_rank];  ///< by rising stride
};

bool interleaved_overlap(Footprint const& a, Footprint const& b);

/// Whether a byte belongs to both. Two columns of one matrix do not overlap.
inline bool overlap(Footprint const& a, Footprint const& b) {
  auto const first_a = reinterpret_cast<std::intptr_t>(a.data);
  auto const first_b = reinterpret_cast<std::intptr_t>(b.data);
  return first_a < first_b + b.span_bytes && first_b < first_a + a.span_bytes && interleaved_overlap(a, b);
}
}  // namespace trowel::detail
