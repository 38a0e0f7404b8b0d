// What a call refuses. Each of these throws InvalidArgument, with `call` at the head of the message.
#pragma once
#include <trowel/scatter/transfer.hpp>

namespace trowel::detail::scatter {
void check_arrays(char const* call, TransferList arrays, std::size_t source_extent,
                  std::size_t destination_extent, Combine combine);

void check_fetched(char const* call, Transfer const& transfer, Array const& fetched, std::size_t pairs);
}  // namespace trowel::detail::scatter
