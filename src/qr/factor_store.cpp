#include <qr/detail/factor_store.hpp>
#include <qr/detail/shapes.hpp>

namespace trowel::detail::qr {
void FactorStore::reset(std::size_t expected_bytes) {
  for (Allocation& allocation : allocations_) allocation.used = 0;
  if (allocations_.empty()) grow(expected_bytes);
}

Block FactorStore::take(std::size_t bytes) {
  std::size_t all_bytes = 0;
  for (auto& [pages, used] : allocations_) {
    all_bytes += pages.size();
    void* start = pages.start() + used;
    std::size_t room = pages.size() - used;
    if (!std::align(block_alignment, bytes, start, room)) continue;
    pages.make_ready(pages.size() - room + bytes);
    used = pages.size() - room + bytes;
    return {static_cast<char*>(start), bytes};
  }
  grow(std::max(bytes, all_bytes / 4));
  return take(bytes);
}

void FactorStore::grow(std::size_t bytes) {
  allocations_.push_back({HostPages("trowel::qr::factors", bytes + block_alignment)});
}
}  // namespace trowel::detail::qr
