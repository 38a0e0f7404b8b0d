#include <trowel/core/error.hpp>
#include <trowel/materials/traversal.hpp>

#include <fmt/format.h>

namespace trowel::detail {
void require_current(MapStamp const& stamp, std::string const& label) {
  if (stamp.on_host && *stamp.on_host != stamp.taken) {
    throw InvalidArgument(
        fmt::format("trowel: the range of '{}' is outdated: its map has changed or is gone", label));
  }
}

int items_per_gpu_thread(std::int64_t items) {
  // Enough threads for two rounds of a large GPU come first.
  return static_cast<int>(math::clamp(items >> 19, std::int64_t{1}, std::int64_t{4}));
}

BlockOrder::BlockOrder(LevelRange const& range, unsigned items_per_block)
    : cell_blocks(range.pure().size() / items_per_block) {
  auto const blocks = ceil_div<std::uint64_t>(range.size(), items_per_block);
  if (blocks > 0) partial_share = ceil_div((blocks - cell_blocks) << 32, blocks);
}

void require_lists_of_one_map(std::vector<SlotList> const& lists, std::string const& label) {
  for (SlotList const& list : lists) {
    require_current(list.stamp(), label);
    if (list.stamp().on_host != lists.front().stamp().on_host) {
      throw InvalidArgument(fmt::format("trowel: the lists of '{}' belong to different maps", label));
    }
  }
}

ListChunks::ListChunks(SlotList const* lists, std::size_t count) : map_(lists->map_) {
  std::int64_t slots = 0;
  for (std::size_t l = 0; l < count; ++l) slots += lists[l].size();
  if (slots == 0) return;
  // A round should touch no more than the L2 cache of a GPU, or of a CPU core, holds with ease.
  std::int64_t const length = on_gpu ? block_size * items_per_gpu_thread(slots) : 256,
                     round = on_gpu ? 1 << 17 : 1 << 13;
  rounds_ = static_cast<int>(ceil_div(slots, round));
  for (std::size_t l = 0; l < count; ++l) {
    SlotList const& list = lists[l];
    if (list.size() == 0) continue;
    auto const chunks = static_cast<int>(ceil_div<std::int64_t>(list.size(), rounds_ * length));
    lists_[count_++] = {
        list.slots_, ceil_div(static_cast<std::uint64_t>(list.size()) << 32, std::int64_t{rounds_} * chunks),
        static_cast<SlotTag>(list.material_), static_cast<std::int16_t>(chunks_per_round_)};
    chunks_per_round_ += chunks;
  }
  lists_[count_].first_chunk = static_cast<std::int16_t>(chunks_per_round_);
}
}  // namespace trowel::detail
