#include <fields/detail/batch.hpp>
#include <fields/detail/copy_kernel.hpp>
#include <trowel/core/error.hpp>
#include <trowel/fields/copy.hpp>

#include <fmt/format.h>

namespace trowel {
namespace detail {
namespace {
std::string extents_text(ArrayBytes const& array) {
  std::string text;
  for (int r = 0; r < array.rank; ++r) text += (r > 0 ? ", " : "") + std::to_string(array.axes[r].extent);
  return "(" + text + ")";
}

/// The sources by address, so that hundreds of pairs are not all compared with each other.
class SourceIndex {
 public:
  explicit SourceIndex(std::vector<Footprint> const& sources) : sources_(sources) {
    order_.reserve(sources.size());
    for (std::size_t item = 0; item < sources.size(); ++item)
      order_.push_back({sources[item].begin(), 0, item});
    std::sort(order_.begin(), order_.end(),
              [](Source const& a, Source const& b) { return a.begin < b.begin; });
    std::uintptr_t reach = 0;
    for (Source& source : order_) source.reach = reach = std::max(reach, sources[source.item].end());
  }

  void require_apart(Footprint const& destination, std::size_t item) const {
    auto source = std::partition_point(order_.begin(), order_.end(),
                                       [&](Source const& s) { return s.reach <= destination.begin(); });
    for (; source != order_.end() && source->begin < destination.end(); ++source) {
      if (overlap(destination, sources_[source->item])) {
        throw InvalidArgument(fmt::format(
            "trowel::copy: the destination of item {} overlaps the source of item {}", item, source->item));
      }
    }
  }

 private:
  struct Source {
    std::uintptr_t begin, reach;  ///< `reach` is the furthest end of this source and those before it.
    std::size_t item;
  };
  std::vector<Footprint> const& sources_;
  std::vector<Source> order_;
};
}  // namespace

bool have_equal_extents(ArrayBytes const& a, ArrayBytes const& b) {
  // Of rank 0, only the address tells an unallocated View from one value.
  if (a.rank == 0 && !a.data != !b.data) return false;
  return std::equal(a.axes, a.axes + a.rank, b.axes, b.axes + b.rank,
                    [](ByteAxis const& x, ByteAxis const& y) { return x.extent == y.extent; });
}

void refuse_copy_extents(ArrayBytes const& source, std::string const& source_label,
                         ArrayBytes const& destination, std::string const& destination_label) {
  throw InvalidArgument(
      fmt::format("trowel::copy: the source '{}' has the extents {}, and the destination '{}' has {}",
                  source_label, extents_text(source), destination_label, extents_text(destination)));
}

class CopyBatch {
 public:
  static void require_valid(CopyItem const* items, std::size_t count) {
    std::vector<Footprint> sources;
    sources.reserve(count);
    for (std::size_t i = 0; i < count; ++i) sources.emplace_back(items[i].source_.array());
    SourceIndex const index(sources);
    for (std::size_t i = 0; i < count; ++i) {
      ArrayBytes const source = items[i].source_.array(), destination = items[i].destination_.array();
      if (!have_equal_extents(source, destination)) {
        std::string const name = fmt::format("item {}", i);
        refuse_copy_extents(source, name, destination, name);
      }
      index.require_apart(Footprint(destination), i);
    }
  }

  static void copy_all(Queue const& queue, CopyItem const* items, std::size_t count) {
    ItemBatch<FusedCopyKernel> batch(queue);
    for (std::size_t i = 0; i < count; ++i) {
      ArrayBytes const source = items[i].source_.array(), destination = items[i].destination_.array();
      Footprint const from(source, source, destination), to(destination, source, destination);
      if (from.empty()) continue;
      CopyRecord const record{{0, to.rank}};
      std::uint64_t* const words = batch.start(to, record.runs_end(), record.rank);
      record.write(words, CopyRecord::source, from);
      record.write(words, CopyRecord::destination, to);
      batch.finish(FusedCopyKernel<1>::tiles(record, words), record.bytes(words));
    }
    batch.launch();
  }
};

void copy_unchecked(Queue const& queue, std::vector<CopyItem> const& items) {
  CopyBatch::copy_all(queue, items.data(), items.size());
}
}  // namespace detail

void copy(Queue const& queue, std::initializer_list<CopyItem> items) {
  detail::CopyBatch::require_valid(items.begin(), items.size());
  detail::CopyBatch::copy_all(queue, items.begin(), items.size());
}

void copy(Queue const& queue, std::vector<CopyItem> const& items) {
  detail::CopyBatch::require_valid(items.data(), items.size());
  detail::copy_unchecked(queue, items);
}
}  // namespace trowel
