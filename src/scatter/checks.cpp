#include <scatter/checks.hpp>
#include <scatter/overlap.hpp>

#include <fmt/core.h>

namespace trowel::detail::scatter {
namespace {
[[noreturn]] void refuse_call(char const* call, std::string const& cause) {
  throw InvalidArgument(fmt::format("trowel::{}: {}", call, cause));
}

void check_extents(char const* call, char const* role, Array const& array, std::size_t extent,
                   Array const& source) {
  if (array.extent != extent) {
    refuse_call(call, fmt::format("the {} '{}' has {} entries; the plan needs {}", role, array.owner.label(),
                                  array.extent, extent));
  }
  if (array.columns != source.columns) {
    refuse_call(call,
                fmt::format("the source '{}' has {} columns and the {} '{}' has {}", source.owner.label(),
                            source.columns, role, array.owner.label(), array.columns));
  }
}

void check_apart(char const* call, ArrayPair const& arrays, Array const& other, ValueType const& other_type) {
  if (share_memory(whole(arrays.destination, arrays.type), whole(other, other_type))) {
    refuse_call(call, fmt::format("the destinations '{}' and '{}' overlap", other.owner.label(),
                                  arrays.destination.owner.label()));
  }
}
}  // namespace

void check_arrays(char const* call, TransferList arrays, std::size_t source_extent,
                  std::size_t destination_extent, Combine combine) {
  for (Transfer const& transfer : arrays) {
    auto const& [type, source, destination] = transfer.arrays();
    check_extents(call, "source", source, source_extent, source);
    check_extents(call, "destination", destination, destination_extent, source);
    if (!type.is_ordered && (combine == Combine::max || combine == Combine::min)) {
      refuse_call(call,
                  fmt::format("'{}' holds complex numbers, which have no max or min", source.owner.label()));
    }
    for (Transfer const* earlier = arrays.begin(); earlier != &transfer; ++earlier)
      check_apart(call, transfer.arrays(), earlier->arrays().destination, earlier->arrays().type);
  }
}

void check_fetched(char const* call, Transfer const& transfer, Array const& fetched, std::size_t pairs) {
  check_extents(call, "array of fetched values", fetched, pairs, transfer.arrays().source);
  check_apart(call, transfer.arrays(), fetched, transfer.arrays().type);
}
}  // namespace trowel::detail::scatter
