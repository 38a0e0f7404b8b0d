#pragma once
#include <trowel/core/detail/footprint.hpp>
#include <trowel/core/error.hpp>
#include <trowel/dg/detail/namespace.hpp>

#include <fmt/format.h>

namespace trowel::dg::detail {
template <class A, class B>
bool views_overlap(A const& a, B const& b) {
  return overlap(Footprint(describe_view(a)), Footprint(describe_view(b)));
}

/// Kernels find a row from the extents, and Kokkos::AllowPadding may put it elsewhere.
template <class View>
void check_unpadded(char const* call, View const& view) {
  if (view.size() == 0 || view.span_is_contiguous()) return;
  throw InvalidArgument(fmt::format("trowel::dg::{}: '{}' has rows of {} values, {} apart; need no padding",
                                    call, view.label(), view.size() / view.extent(0), view.stride(0)));
}
}  // namespace trowel::dg::detail
