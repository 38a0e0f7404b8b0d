#include <ad/detail/array_footprint.hpp>

#include <cstdlib>

namespace trowel::ad::detail {
ArrayFootprint::ArrayFootprint(ArrayInfo const& array, std::size_t scalar_bytes) {
  Layout const& layout = array.layout;
  if (layout.elements() == 0) return;
  trowel::detail::ArrayBytes bytes{};
  bytes.data = static_cast<char*>(const_cast<void*>(array.values));
  bytes.element_bytes = static_cast<std::int64_t>(scalar_bytes);
  auto const add_axis = [&](int extent, std::int64_t stride) {
    if (stride < 0) bytes.data += (extent - 1) * stride * bytes.element_bytes;
    bytes.axes[bytes.rank++] = {extent, std::abs(stride) * bytes.element_bytes};
    is_crowded_ |= extent > 1 && stride == 0;
  };
  for (int axis = 0; axis < layout.rank; ++axis) add_axis(layout.extents[axis], layout.strides[axis]);
  values_ = trowel::detail::Footprint(bytes);
  is_crowded_ |= values_.span_bytes / bytes.element_bytes < layout.elements();
  if (layout.derivatives == 0) return;

  bytes.data += layout.first_derivative * bytes.element_bytes;
  add_axis(layout.derivatives, layout.derivative_stride);
  derivatives_ = trowel::detail::Footprint(bytes);
  is_crowded_ |= derivatives_.span_bytes / bytes.element_bytes < layout.elements() * layout.derivatives;
}
}  // namespace trowel::ad::detail
