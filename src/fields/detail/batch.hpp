#pragma once
#include <fields/detail/table.hpp>
#include <trowel/core/detail/cache_hints.hpp>
#include <trowel/core/detail/footprint.hpp>

#include <algorithm>

namespace trowel::detail {
/// Gathers items until one does not fit the table or writes where another does, and then launches
/// `Kernel{table, past_cache, extras...}`.
template <template <int> class Kernel>
class ItemBatch {
 public:
  explicit ItemBatch(Queue const& queue) : queue_(queue) {}

  /// Returns the record of a new item that writes within `target`. The caller writes it, then calls finish().
  template <class... Extras>
  std::uint64_t* start(Footprint const& target, int record_words, int details, Extras const&... extras) {
    auto const overlaps_target = [&](Footprint const& other) { return overlap(target, other); };
    if (length_ + record_words + items_ + 1 > long_table_words ||
        std::any_of(targets_, targets_ + items_, overlaps_target)) {
      launch(extras...);
    }
    entries_[items_] = ItemEntry::of(tiles_, length_, details).bits;
    targets_[items_++] = target;
    length_ += record_words;
    return records_ + length_ - record_words;
  }

  void finish(std::int64_t tiles, std::int64_t bytes) {
    tiles_ += tiles;
    bytes_ += bytes;
  }

  template <class... Extras>
  void launch(Extras const&... extras) {
    if (items_ == 0) return;
    if (on_gpu && length_ + items_ <= short_table_words) {
      launch_table<on_gpu ? short_table_words : long_table_words>(extras...);
    } else {
      launch_table<long_table_words>(extras...);
    }
    items_ = length_ = 0;
    tiles_ = bytes_ = 0;
  }

 private:
  static constexpr int most_items = long_table_words / 4;  // A record has at least three words.

  template <int Capacity, class... Extras>
  void launch_table(Extras const&... extras) {
    int const cpu_threads = on_gpu ? 0 : queue_.space().concurrency();
    Kernel<Capacity> kernel{{items_, length_, cpu_threads, {}}, bytes_ > streaming_bytes, extras...};
    std::copy_n(entries_, items_, std::copy_n(records_, length_, kernel.table.words));
    detail::launch(queue_, on_gpu ? tiles_ * block_size : cpu_threads, kernel);
  }

  Queue const& queue_;
  int items_ = 0, length_ = 0;
  std::int64_t tiles_ = 0, bytes_ = 0;
  std::uint64_t records_[long_table_words], entries_[most_items];
  Footprint targets_[most_items];
};
}  // namespace trowel::detail
