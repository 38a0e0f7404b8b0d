#include <trowel/ad/detail/layout.hpp>
#include <trowel/core/memory.hpp>

#include <fmt/format.h>

#include <limits>

namespace trowel::ad::detail {
namespace {
/// Up to this many derivatives, an element is too short for the lanes of a GPU to read together.
constexpr int few_derivatives = 3;

/// Column-major elements, in one plane for each derivative and a last one for the values.
Layout planar(Layout shape) {
  std::uint64_t stride = 1;
  for (int axis = 0; axis < shape.rank; ++axis) {
    shape.strides[axis] = static_cast<std::int64_t>(stride);
    stride *= shape.extents[axis];
  }
  shape.derivative_stride = static_cast<std::int64_t>(stride);
  shape.first_derivative = static_cast<std::int64_t>(-stride * shape.derivatives);
  return shape;
}
}  // namespace

Layout checked_shape(std::string const& label, int rank, std::int64_t const* extents,
                     std::int64_t derivatives) {
  auto const checked = [&](std::int64_t count, char const* what) {
    constexpr int limit = std::numeric_limits<int>::max();
    if (count < 0 || count > limit) {
      throw InvalidArgument(
          fmt::format("trowel::DualArray '{}': got {} of {}, need 0 to {}", label, what, count, limit));
    }
    return static_cast<int>(count);
  };
  Layout shape;
  shape.rank = rank;
  shape.derivatives = checked(derivatives, "a derivative count");
  for (int axis = 0; axis < rank; ++axis) shape.extents[axis] = checked(extents[axis], "an extent");
  return shape;
}

Layout packed(Layout shape) {
  // Unsigned, since a shape that is too large is refused only when it is allocated.
  std::uint64_t stride = std::uint64_t{1} + shape.derivatives;
  for (int axis = shape.rank - 1; axis >= 0; --axis) {
    shape.strides[axis] = static_cast<std::int64_t>(stride);
    stride *= shape.extents[axis];
  }
  shape.derivative_stride = 1;
  shape.first_derivative = -shape.derivatives;
  return shape;
}

Layout preferred(Layout shape) {
  // Constants are packed, since they mix with arrays of any count.
  bool const few = shape.derivatives > 0 && shape.derivatives <= few_derivatives;
  return trowel::detail::on_gpu && few ? planar(shape) : packed(shape);
}

std::size_t bytes_of(std::string const& label, Layout const& layout, std::size_t scalar_bytes) {
  std::size_t bytes = scalar_bytes * (std::size_t{1} + layout.derivatives);
  for (int axis = 0; axis < layout.rank; ++axis)
    bytes = trowel::detail::allocation_bytes(label, {bytes, static_cast<std::size_t>(layout.extents[axis])});
  return bytes;
}

std::string describe(ArrayInfo const& array) {
  std::string const label = array.owned.label();
  std::string extents;
  for (int axis = 0; axis < array.layout.rank; ++axis)
    extents += fmt::format("{}{}", axis > 0 ? " x " : "", array.layout.extents[axis]);
  return fmt::format("{}({}, {} derivatives)", label.empty() ? "" : fmt::format("'{}' ", label), extents,
                     array.layout.derivatives);
}
}  // namespace trowel::ad::detail
