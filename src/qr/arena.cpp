#include <qr/detail/arena.hpp>
#include <qr/detail/shapes.hpp>

namespace trowel::detail::qr {
Block Arena::take(std::size_t bytes) {
  bytes = round_up(std::max<std::size_t>(bytes, 1), block_alignment);
  if (!has_room(bytes)) grow(std::max(bytes, next_bytes_));
  auto const [size, start] = *by_size_.lower_bound({bytes, nullptr});
  remove(by_start_.find(start));
  give_back({start + bytes, size - bytes});
  return {start, bytes};
}

void Arena::give_back(Block block) {
  if (block.bytes == 0) return;
  if (auto const after = by_start_.find(block.start + block.bytes); after != by_start_.end()) {
    block.bytes += after->second;
    remove(after);
  }
  if (auto before = by_start_.lower_bound(block.start); before != by_start_.begin()) {
    --before;
    if (before->first + before->second == block.start) {
      block = {before->first, before->second + block.bytes};
      remove(before);
    }
  }
  by_start_.emplace(block.start, block.bytes);
  by_size_.emplace(block.bytes, block.start);
}

void Arena::grow(std::size_t bytes) {
  // The spare bytes also keep the gaps of two allocations from joining.
  std::size_t room = bytes + block_alignment;
  void* start = allocations_.emplace_back(source_(room)).get();
  give_back({static_cast<char*>(std::align(block_alignment, bytes, start, room)), bytes});
  total_bytes_ += bytes;
  next_bytes_ = std::max<std::size_t>(total_bytes_ / 4, 1 << 16);
}

void Arena::remove(Gaps::iterator gap) {
  by_size_.erase({gap->second, gap->first});
  by_start_.erase(gap);
}
}  // namespace trowel::detail::qr
