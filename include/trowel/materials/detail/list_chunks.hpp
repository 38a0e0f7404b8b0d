// Several lists of slots as the work of one launch.
//
// Each list is cut into chunks, which are dealt out in rounds: round r has the r-th share of every list.
// Lists rise by cell, so the slots that share a cache line are visited at about the same time.
#pragma once
#include <trowel/materials/ranges.hpp>

namespace trowel::detail {
class ListChunks {
 public:
  static constexpr std::size_t most_lists = 64;

  /// Takes 1 to `most_lists` lists of one map.
  ListChunks(SlotList const* lists, std::size_t count);

  std::int64_t size() const { return std::int64_t{rounds_} * chunks_per_round_; }

  /// It may be empty.
  KOKKOS_FORCEINLINE_FUNCTION SlotList operator[](unsigned chunk) const {
    int const round = static_cast<int>(chunk / chunks_per_round_),
              place = static_cast<int>(chunk % chunks_per_round_);
    int found = 0;
    for (int leap = most_lists / 2; leap > 0; leap /= 2) {
      if (found + leap < count_ && lists_[found + leap].first_chunk <= place) found += leap;
    }
    List const& list = lists_[found];
    std::uint64_t const ordinal =
        round * (lists_[found + 1].first_chunk - list.first_chunk) + place - list.first_chunk;
    auto const begin = static_cast<int>(ordinal * list.chunk_length >> 32),
               end = static_cast<int>((ordinal + 1) * list.chunk_length >> 32);
    return {map_, Level::material, list.material, list.slots + begin, end - begin, 0};
  }

 private:
  struct List {
    int const* slots;
    std::uint64_t chunk_length;  ///< in units of 2⁻³², rounded up, which spares the kernel a long division
    SlotTag material;
    std::int16_t first_chunk;  ///< within a round
  };

  MapIndex map_;
  int rounds_ = 0, chunks_per_round_ = 0, count_ = 0;
  List lists_[most_lists + 1] = {};
};
}  // namespace trowel::detail
