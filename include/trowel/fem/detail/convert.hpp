#pragma once
#include <trowel/core/detail/launch.hpp>
#include <trowel/core/memory.hpp>

namespace trowel::fem::detail {
template <class To, class From>
struct ConvertKernel {
  static constexpr char const* label = "trowel::fem::convert";
  To* to;
  From const* from;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { to[i] = static_cast<To>(from[i]); }
};

/// A new View with the values of the contiguous `from`. Does not wait.
template <class To, class From>
To converted(Queue const& queue, char const* label, From const& from) {
  auto to = allocate_view<To>(queue, label, from.extent(0));
  trowel::detail::launch(
      queue, from.extent(0),
      ConvertKernel<typename To::value_type, typename From::non_const_value_type>{to.data(), from.data()});
  return to;
}
}  // namespace trowel::fem::detail
