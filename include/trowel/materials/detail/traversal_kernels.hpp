// The kernels of for_each and reduce, and the checks before their launch.
#pragma once
#include <trowel/core/detail/launch.hpp>
#include <trowel/core/math.hpp>
#include <trowel/materials/detail/list_chunks.hpp>

#include <string>
#include <vector>

namespace trowel::detail {
/// \throws InvalidArgument if the map has changed since the range was taken.
void require_current(MapStamp const& stamp, std::string const& label);
void require_lists_of_one_map(std::vector<SlotList> const& lists, std::string const& label);

int items_per_gpu_thread(std::int64_t items);

template <class Range, class Item>
KOKKOS_FORCEINLINE_FUNCTION bool is_visited(Item const& item) {
  return !std::is_same_v<Range, LevelRange> || item.index() >= 0;
}

struct RangeWalk {
  /// Visits a GPU thread's share of the positions from `position` to `end`. Values can be loaded only once
  /// their slot is known, so it asks for the next slot before it works on one. One copy of `function` serves
  /// all items, which thus round alike.
  template <class Range, class Function>
  KOKKOS_FORCEINLINE_FUNCTION static void visit(Range const& range, unsigned position, unsigned end,
                                                Function const& function) {
    if (position >= end) return;
    auto loaded = range.load(position);
    TROWEL_KEEP_ROLLED
    do {
      auto const item = range.item(position, loaded);
      position += block_size;
      if (position < end) loaded = range.load(position);
      if (is_visited<Range>(item)) function(item);
    } while (position < end);
  }
};

/// The order in which a GPU takes the blocks of a LevelRange. Those of partial slots are spread among those
/// of cells, so that what both read of a cell is still in the cache.
struct BlockOrder {
  unsigned cell_blocks = 0;
  std::uint64_t partial_share = 0;  ///< in units of 2⁻³², rounded up

  template <class Range>
  BlockOrder(Range const& /*range*/, unsigned /*items_per_block*/) {}
  BlockOrder(LevelRange const& range, unsigned items_per_block);

  KOKKOS_FORCEINLINE_FUNCTION unsigned operator()(unsigned block) const {
    auto const before = static_cast<unsigned>(block * partial_share >> 32),
               after = static_cast<unsigned>((block + 1) * partial_share >> 32);
    return after > before ? cell_blocks + before : block - before;
  }
};

template <class Range, class Function>
struct VisitKernel {
  /// Whether a GPU thread gains by taking several items. It does not if they are scattered, or if the
  /// function has so many fields that one item keeps memory busy.
  static constexpr bool walks = !std::is_same_v<Range, SlotList> && sizeof(Function) <= 256;

  Range range;
  Function function;
  unsigned items_per_block = on_gpu ? block_size * (walks ? items_per_gpu_thread(range.size()) : 1) : 1;
  BlockOrder order = {range, items_per_block};

  std::int64_t threads() const {
    return ceil_div<std::int64_t>(range.size(), items_per_block) * (on_gpu ? block_size : 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t thread) const {
    if constexpr (on_gpu) {
      auto const i = static_cast<unsigned>(thread), block = i / block_size;
      unsigned const first = (std::is_same_v<Range, LevelRange> ? order(block) : block) * items_per_block;
      RangeWalk::visit(range, first + i % block_size,
                       math::min(first + items_per_block, static_cast<unsigned>(range.size())), function);
    } else {
      auto const item = range[static_cast<int>(thread)];
      if (is_visited<Range>(item)) function(item);
    }
  }
};

/// A block of GPU threads, or one CPU thread, takes a chunk.
template <class Function>
struct VisitChunksKernel {
  ListChunks chunks;
  Function function;

  std::int64_t threads() const { return chunks.size() * (on_gpu ? block_size : 1); }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t thread) const {
    SlotList const chunk = chunks[static_cast<unsigned>(on_gpu ? thread / block_size : thread)];
    if constexpr (on_gpu) {
      RangeWalk::visit(chunk, static_cast<unsigned>(thread) % block_size, chunk.size(), function);
    } else {
      for (int position = 0; position < chunk.size(); ++position) function(chunk[position]);
    }
  }
};

template <class Range, class Function, class Value>
struct ReduceItemsKernel {
  using value_type = Value;
  Range range;
  Function function;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t position, Value& partial) const {
    auto const item = range[static_cast<int>(position)];
    if (is_visited<Range>(item)) function(item, partial);
  }
};

/// What a reduction into a scalar, a View or a Kokkos reducer accumulates.
template <class Result, class = void>
struct ReducedValue {
  using Type = Result;
};
template <class Result>
struct ReducedValue<Result, std::enable_if_t<Kokkos::is_view<Result>::value>> {
  using Type = typename Result::non_const_value_type;
};
template <class Result>
struct ReducedValue<Result, std::void_t<typename Result::reducer>> {
  using Type = typename Result::value_type;
};
}  // namespace trowel::detail
