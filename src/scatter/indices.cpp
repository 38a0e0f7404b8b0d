#include <scatter/indices.hpp>
#include <trowel/core/detail/sort.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

namespace trowel::detail::scatter {
using Bounds = Kokkos::MinMax<std::int64_t>::value_type;

/// The bounds of `list(i) - slope * i`, which coincide if the list has that step.
struct BoundsKernel {
  static constexpr char const* label = "trowel::scatter::bounds";
  RawIndices list;
  std::int64_t slope;

  KOKKOS_FUNCTION void operator()(std::int64_t i, Bounds& bounds) const {
    std::int64_t const value = list(i) - slope * i;
    if (value < bounds.min_val) bounds.min_val = value;
    if (value > bounds.max_val) bounds.max_val = value;
  }
};

struct IsOutside {
  RawIndices list;
  std::int64_t limit;

  KOKKOS_FUNCTION bool operator()(std::int64_t i) const { return list(i) < 0 || list(i) >= limit; }
};

/// Spells each listed block out as `parts` smaller ones, counted from the lowest.
struct SplitBlocks {
  RawIndices list;
  std::int64_t lowest;
  int parts;

  KOKKOS_FUNCTION std::int64_t operator()(std::int64_t k) const {
    return parts == 1 ? list(k) - lowest : (list(k / parts) - lowest) * parts + k % parts;
  }
};

struct Pick {
  Sequence indices, positions;

  KOKKOS_FUNCTION std::int64_t operator()(std::int64_t k) const { return indices(positions(k)); }
};

namespace {
Bounds bounds_of(Queue const& queue, RawIndices list, std::int64_t count, std::int64_t slope) {
  Bounds bounds;
  launch_reduce(queue, count, BoundsKernel{list, slope}, Kokkos::MinMax<std::int64_t>(bounds));
  return bounds;
}

[[noreturn]] void refuse_set(char const* name, IndexDescription const& set, std::string const& cause) {
  std::string const label = set.label.empty() ? "" : fmt::format(" ('{}')", set.label);
  throw InvalidArgument(fmt::format("trowel::ScatterPlan: the index set `{}`{} {}", name, label, cause));
}

[[noreturn]] void refuse_index(char const* name, IndexDescription const& set, std::int64_t position,
                               std::string const& value) {
  std::string const kind = set.block_size == 1 ? "index" : fmt::format("{}-entry block", set.block_size);
  refuse_set(name, set,
             fmt::format("has the {} {} at position {}, outside its extent of {}", kind, value, position,
                         set.extent));
}

std::int64_t signed_extent(IndexDescription const& set) {
  return static_cast<std::int64_t>(
      std::min<std::size_t>(set.extent, std::numeric_limits<std::int64_t>::max()));
}

Side read_stride(char const* name, IndexDescription const& set) {
  auto const [first, step, count] = set.stride;
  std::int64_t const extent = signed_extent(set);
  if (first < 0 || first >= extent) refuse_index(name, set, 0, std::to_string(first));
  if (step == 0 || count == 1) return {set.extent, {first, 1}, Indices(0, count == 1 ? 1 : 0)};

  // By division, since the last index may overflow.
  std::int64_t const inside = 1 + (step > 0 ? (extent - 1 - first) / step : -(first / step));
  if (inside < count) {
    std::int64_t const last = first + (inside - 1) * step;
    refuse_index(
        name, set, inside,
        step < 0 ? std::to_string(last + step) : std::to_string(static_cast<std::uint64_t>(last) + step));
  }
  std::int64_t const reach = (count - 1) * step, lowest = std::min(first, first + reach);
  return {set.extent, {lowest, std::abs(reach) + 1}, Indices(first - lowest, step)};
}

Side read_list(Queue const& queue, char const* name, IndexDescription const& set, int block) {
  std::int64_t const count = set.stride.count;
  int const parts = set.block_size / block;
  if (count > most_listed / parts)
    refuse_set(name, set, fmt::format("lists {} indices; the limit is {}", count * parts, most_listed));
  RawIndices list = set.list;
  Span<char> staged;
  if (set.on_host) {
    staged =
        allocate<char>(queue, "trowel::scatter::host_indices", ((count - 1) * list.stride + 1) * list.bytes);
    copy_bytes_to_device(queue, list.data, staged.data(), staged.size());
    list.data = staged.data();
  }

  Bounds const bounds = bounds_of(queue, list, count, 0);
  std::int64_t const limit = signed_extent(set) / set.block_size;
  if (bounds.min_val < 0 || bounds.max_val >= limit) {
    auto const outside = select(queue, "trowel::scatter::outside", count, IsOutside{list, limit});
    std::int64_t const position = index_at(queue, {outside.data(), 1, sizeof(int)}, 0);
    std::int64_t const value = index_at(queue, list, position);
    refuse_index(name, set, position,
                 list.is_signed ? std::to_string(value) : std::to_string(static_cast<std::uint64_t>(value)));
  }
  IndexWindow const window{bounds.min_val * set.block_size,
                           (bounds.max_val - bounds.min_val + 1) * set.block_size};
  if (window.span / block > most_listed)
    refuse_set(name, set,
               fmt::format("spans {} entries; the limit for a list is {}", window.span, most_listed));
  auto const blocks = tabulate<int>(queue, "trowel::scatter::indices", count * parts,
                                    SplitBlocks{list, bounds.min_val, parts});
  return {set.extent, window, compress(queue, blocks)};
}

void check_shape(char const* name, IndexDescription const& set) {
  if (set.stride.count < 0) refuse_set(name, set, fmt::format("has the negative count {}", set.stride.count));
  if (set.block_size < 1)
    refuse_set(name, set, fmt::format("has the block size {}, which is not positive", set.block_size));
}
}  // namespace

std::int64_t index_at(Queue const& queue, RawIndices list, std::int64_t position) {
  alignas(8) char bytes[8];
  copy_bytes_to_host(queue, static_cast<char const*>(list.data) + position * list.stride * list.bytes, bytes,
                     list.bytes);
  queue.fence("trowel::scatter::read_index");
  list.data = bytes;
  return list(0);
}

Indices compress(Queue const& queue, Span<int const> const& list) {
  auto const count = static_cast<std::int64_t>(list.size());
  if (count == 0) return {};
  RawIndices const raw{list.data(), 1, sizeof(int)};
  std::int64_t const first = index_at(queue, raw, 0);
  if (count == 1) return {first, 1};
  std::int64_t const step = index_at(queue, raw, 1) - first;
  if (index_at(queue, raw, count - 1) != first + (count - 1) * step) return Indices(list);
  Bounds const bounds = bounds_of(queue, raw, count, step);
  return bounds.min_val == bounds.max_val ? Indices(first, step) : Indices(list);
}

Span<int> pick(Queue const& queue, Sequence indices, Sequence positions, std::int64_t count) {
  return tabulate<int>(queue, "trowel::scatter::indices", count, Pick{indices, positions});
}

void check_lengths(IndexSet const& from, IndexSet const& to) {
  check_shape("from", from.description());
  check_shape("to", to.description());
  if (from.size() != to.size()) {
    throw InvalidArgument(
        fmt::format("trowel::ScatterPlan: `from` has {} indices and `to` has {}; they must be equally many",
                    from.size(), to.size()));
  }
}

int common_block(IndexSet const& from, IndexSet const& to) {
  // A contiguous set is made of blocks of any size, and 0 is neutral in a greatest common divisor.
  auto const block_of = [](IndexDescription const& set) {
    return set.list.bytes == 0 && set.stride.step == 1 ? 0 : set.block_size;
  };
  return std::max(1, std::gcd(block_of(from.description()), block_of(to.description())));
}

Side read_side(Queue const& queue, char const* name, IndexSet const& set, int block) {
  IndexDescription const& description = set.description();
  if (set.size() == 0) return {set.extent(), {}, {}};
  return description.list.bytes == 0 ? read_stride(name, description)
                                     : read_list(queue, name, description, block);
}
}  // namespace trowel::detail::scatter
