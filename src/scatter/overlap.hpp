#pragma once
#include <trowel/core/detail/footprint.hpp>
#include <trowel/scatter/detail/arrays.hpp>

namespace trowel::detail::scatter {
/// The first `entries` of an array.
struct Stretch {
  ArrayLayout layout;
  std::int64_t entries, columns, value_bytes;

  std::uintptr_t begin() const { return reinterpret_cast<std::uintptr_t>(layout.data); }
  std::uintptr_t end() const {
    return begin() + (entries - 1) * layout.stride + (columns - 1) * layout.column_stride + value_bytes;
  }

  Footprint footprint() const {
    return Footprint(
        ArrayBytes{layout.data, value_bytes, 2, {{entries, layout.stride}, {columns, layout.column_stride}}});
  }
};

inline Stretch whole(Array const& array, ValueType const& type) {
  return {array.layout, static_cast<std::int64_t>(array.extent), static_cast<std::int64_t>(array.columns),
          type.bytes()};
}

/// Whether a byte belongs to both.
inline bool share_memory(Stretch const& a, Stretch const& b) {
  return a.begin() < b.end() && b.begin() < a.end() && overlap(a.footprint(), b.footprint());
}
}  // namespace trowel::detail::scatter
