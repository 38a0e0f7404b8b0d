// What compiled code knows of a View: where its bytes are, and whether they meet another's.
#pragma once
#include <trowel/core/spaces.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace trowel::detail {
inline constexpr int max_view_rank = 8;

struct ByteAxis {
  std::int64_t extent;
  std::int64_t stride;  ///< in bytes
};

struct ArrayBytes {
  char* data = nullptr;
  std::int64_t element_bytes = 0;
  int rank = 0;
  ByteAxis axes[max_view_rank];  ///< set up to `rank`
};

template <class View>
ArrayBytes describe_view(View const& view) {
  using Element = typename View::non_const_value_type;
  static_assert(is_reachable<View>, "trowel: the queue cannot reach this View's memory");
  static_assert(std::is_trivially_copyable_v<Element>, "trowel: the value type must be trivially copyable");
  ArrayBytes array;
  array.data = reinterpret_cast<char*>(const_cast<Element*>(view.data()));
  array.element_bytes = sizeof(Element);
  array.rank = static_cast<int>(View::rank);
  for (int r = 0; r < array.rank; ++r) {
    array.axes[r] = {static_cast<std::int64_t>(view.extent(r)),
                     static_cast<std::int64_t>(view.stride(r) * sizeof(Element))};
  }
  return array;
}

/// The bytes of an array as equal runs of contiguous bytes, with as few axes as describe their places.
struct Footprint {
  Footprint() = default;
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
