#include <scatter/checks.hpp>
#include <scatter/overlap.hpp>

#include <fmt/format.h>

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

void check_writable(char const* call, Array const& array) {
  bool const repeats = (array.extent > 1 && array.layout.stride == 0) ||
                       (array.columns > 1 && array.layout.column_stride == 0);
  if (repeats && array.extent * array.columns > 0)
    refuse_call(call, fmt::format("the destination '{}' has a stride of 0", array.owner.label()));
}

void check_arithmetic(char const* call, Array const& array, Arithmetic allowed, Combine combine) {
  if (combine == Combine::insert ||
      allowed >= (combine == Combine::add ? Arithmetic::add : Arithmetic::compare))
    return;
  char const* const values = allowed == Arithmetic::add
                                 ? "complex or unsigned numbers, which have no built-in max or min"
                                 : "values without built-in arithmetic, which can only be inserted";
  refuse_call(call, fmt::format("'{}' holds {}; a functor can combine them", array.owner.label(), values));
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
    check_writable(call, destination);
    check_arithmetic(call, source, type.allows, combine);
    for (Transfer const* earlier = arrays.begin(); earlier != &transfer; ++earlier)
      check_apart(call, transfer.arrays(), earlier->arrays().destination, earlier->arrays().type);
  }
}

void check_fetched(char const* call, Transfer const& transfer, Array const& fetched, std::size_t pairs) {
  check_extents(call, "array of fetched values", fetched, pairs, transfer.arrays().source);
  check_writable(call, fetched);
  check_apart(call, transfer.arrays(), fetched, transfer.arrays().type);
}
}  // namespace trowel::detail::scatter
