#pragma once
#include <trowel/core/spaces.hpp>

#include <cstdint>
#include <string>

namespace trowel::ad::detail {
inline constexpr int max_rank = 6;

/// Where the numbers of an array of any rank lie. Distances count scalars.
struct Layout {
  int rank = 0;
  int derivatives = 0;
  int extents[max_rank] = {};
  std::int64_t strides[max_rank] = {};
  std::int64_t first_derivative = 0;  ///< from an element's value
  std::int64_t derivative_stride = 1;

  /// How many values and derivatives there are.
  KOKKOS_FUNCTION std::int64_t numbers() const { return elements() * (derivatives + std::int64_t{1}); }

  /// The product of the extents from `first_axis` on.
  KOKKOS_FUNCTION std::int64_t elements(int first_axis = 0) const {
    std::int64_t count = 1;
    for (int axis = first_axis; axis < rank; ++axis) count *= extents[axis];
    return count;
  }
};

/// The sum of each index times its stride. Checks the indices where Kokkos checks a View's.
template <class... Index>
KOKKOS_FORCEINLINE_FUNCTION std::int64_t offset_of([[maybe_unused]] int const* extents,
                                                   std::int64_t const* strides, Index... index) {
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
  if ((... || (static_cast<std::uint64_t>(index) >= static_cast<std::uint64_t>(*extents++))))
    Kokkos::abort("trowel::ad: an index is outside the array");
#endif
  std::int64_t offset = 0;
  ((offset += static_cast<std::int64_t>(index) * *strides++), ...);
  return offset;
}

/// Extents and a derivative count, with no strides yet. \throws InvalidArgument if one is negative or too
/// large.
Layout checked_shape(std::string const& label, int rank, std::int64_t const* extents,
                     std::int64_t derivatives);

/// Row-major elements, each with its derivatives and then its value.
Layout packed(Layout shape);

/// The layout that this back end evaluates fastest. Its scalars have no gaps, and the derivatives come first.
Layout preferred(Layout shape);

/// The bytes of all values and derivatives. \throws OutOfMemory if no machine has that many.
std::size_t bytes_of(std::string const& label, Layout const& layout, std::size_t scalar_bytes);

/// An array, for the code that is compiled once for all ranks.
struct ArrayInfo {
  void const* values = nullptr;
  Layout layout = {};
  Span<char> owned = {};  ///< For its label, in errors alone: Kokkos 3.4 waits for the device to read one.
};

/// As `'flux' (5 x 8 x 3, 50 derivatives)`.
std::string describe(ArrayInfo const& array);
}  // namespace trowel::ad::detail
