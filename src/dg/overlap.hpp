#pragma once
#include <trowel/core/detail/footprint.hpp>
#include <trowel/dg/detail/namespace.hpp>

namespace trowel::dg::detail {
template <class A, class B>
bool views_overlap(A const& a, B const& b) {
  return overlap(Footprint(describe_view(a)), Footprint(describe_view(b)));
}
}  // namespace trowel::dg::detail
