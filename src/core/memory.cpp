#include <trowel/core/memory.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>

namespace trowel::detail {
namespace {
template <class From, class To>
void copy_bytes(Queue const& queue, void const* source, void* destination, std::size_t bytes) {
  if (bytes == 0) return;
  Kokkos::deep_copy(queue.space(), Kokkos::View<char*, To>(static_cast<char*>(destination), bytes),
                    Kokkos::View<char const*, From>(static_cast<char const*>(source), bytes));
}
}  // namespace

std::size_t allocation_bytes(std::string const& label, std::initializer_list<std::size_t> factors) {
  constexpr std::size_t most = std::numeric_limits<std::int64_t>::max();
  if (std::max(factors) > most) {
    throw InvalidArgument("trowel::allocate: '" + label + "' has the extent " +
                          std::to_string(static_cast<std::int64_t>(std::max(factors))));
  }
  if (std::min(factors) == 0) return 0;
  // Kokkos checks neither this product nor its own header's bytes for overflow.
  std::size_t bytes = 1;
  for (std::size_t factor : factors) {
    if (factor > most / bytes) throw OutOfMemory(label, std::numeric_limits<std::size_t>::max());
    bytes *= factor;
  }
  return bytes;
}

void copy_bytes_to_device(Queue const& queue, void const* host, void* device, std::size_t bytes) {
  copy_bytes<Kokkos::HostSpace, MemorySpace>(queue, host, device, bytes);
}

void copy_bytes_to_host(Queue const& queue, void const* device, void* host, std::size_t bytes) {
  copy_bytes<MemorySpace, Kokkos::HostSpace>(queue, device, host, bytes);
}

void copy_bytes_on_device(Queue const& queue, void const* source, void* destination, std::size_t bytes) {
  copy_bytes<MemorySpace, MemorySpace>(queue, source, destination, bytes);
}
}  // namespace trowel::detail
