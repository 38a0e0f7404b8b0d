#include <fields/detail/fill_kernel.hpp>
#include <fields/detail/footprint.hpp>
#include <trowel/core/error.hpp>
#include <trowel/fields/fill.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace trowel {
namespace detail {
void refuse_value(std::string const& label, long double value, bool integral, std::size_t bytes) {
  throw InvalidArgument(fmt::format("trowel: '{}' holds {} of {} bytes, which cannot have the value {}",
                                    label, integral ? "integers" : "floating-point numbers", bytes,
                                    static_cast<double>(value)));
}

/// Gathers items until one does not fit the table or overlaps another, and then launches.
class FillBatch {
 public:
  template <class Items>
  static void run(Queue const& queue, Items const& items) {
    FillBatch batch;
    batch.targets_.reserve(std::min<std::size_t>(items.size(), ItemTableBuilder::max_items));
    for (FillItem const& item : items) batch.add(queue, item);
    batch.launch(queue);
  }

 private:
  void launch(Queue const& queue) {
    table_.launch<FillKernel>(queue, bytes_ > streaming_bytes);
    bytes_ = 0;
    targets_.clear();
  }

  void add(Queue const& queue, FillItem const& item) {
    ArrayBytes const array = item.target_.array();
    Footprint const target(array);
    if (target.empty()) return;
    FillRecord const record{0, static_cast<int>(array.element_bytes), target.rank};
    auto const overlaps_target = [&](Footprint const& other) { return overlap(target, other); };
    if (!table_.has_room(record.end()) || std::any_of(targets_.begin(), targets_.end(), overlaps_target)) {
      launch(queue);
    }
    targets_.push_back(target);
    bytes_ += target.runs() * target.run_bytes;

    std::uint64_t* const words = table_.add(record.end(), tiles(target, record), record.details());
    words[record.address()] = reinterpret_cast<std::uintptr_t>(target.data);
    words[record.run_bytes()] = target.run_bytes;
    for (int axis = 0; axis < target.rank; ++axis) {
      words[record.extent(axis)] = target.axes[axis].extent;
      words[record.stride(axis)] = target.axes[axis].stride;
    }
    auto* const pattern = reinterpret_cast<char*>(words + record.pattern());
    int const pattern_bytes = 8 * (record.end() - record.pattern());
    for (int done = 0; done < pattern_bytes; done += record.value_bytes) {
      std::memcpy(pattern + done, item.value_, std::min(record.value_bytes, pattern_bytes - done));
    }
  }

  static std::int64_t tiles(Footprint const& target, FillRecord const& record) {
    auto bits = reinterpret_cast<std::uintptr_t>(target.data);
    if (target.rank == 0) {
      std::int64_t const bytes = target.run_bytes + static_cast<std::int64_t>(bits % 128);
      return ceil_div(bytes, record.period() * words_per_tile * sizeof(WideWord)) * record.period();
    }
    for (int axis = 0; axis < target.rank; ++axis) bits |= target.axes[axis].stride;
    int const unit = common_alignment(bits | target.run_bytes);
    return ceil_div(target.runs() * target.run_bytes / unit, words_per_tile);
  }

  ItemTableBuilder table_;
  std::vector<Footprint> targets_;
  std::int64_t bytes_ = 0;
};
}  // namespace detail

void fill(Queue const& queue, std::initializer_list<FillItem> items) { detail::FillBatch::run(queue, items); }
void fill(Queue const& queue, std::vector<FillItem> const& items) { detail::FillBatch::run(queue, items); }
}  // namespace trowel
