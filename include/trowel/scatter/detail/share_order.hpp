// The loop order of a CPU: a share is a range of consecutive rows.
#pragma once
#include <trowel/core/detail/cache_hints.hpp>
#include <trowel/scatter/detail/plane.hpp>

namespace trowel::detail::scatter {
/// A CPU stops fetching ahead at the end of each page.
inline constexpr std::int64_t stream_lead_bytes = 2048;

/// `count` adjacent scalars.
template <class T, class Operation>
KOKKOS_FORCEINLINE_FUNCTION void move_scalars(Plane<T, Operation> const& plane, IndexPair pair,
                                              std::int64_t count) {
  T const* const values = plane.values(pair.source);
  T* const targets = plane.targets(pair.target);
  TROWEL_SIMD
  for (std::int64_t i = 0; i < count; ++i) targets[i] = plane.combine(targets[i], values[i]);
}

/// `count` adjacent entries. The C library would judge by one thread's share whether to write past the cache.
template <class T, class Operation>
KOKKOS_FORCEINLINE_FUNCTION void move_entries(Plane<T, Operation> const& plane, IndexPair pair,
                                              std::int64_t count) {
  if constexpr (std::is_same_v<Operation, Insert> && std::is_trivially_copyable_v<T>) {
    std::int64_t const entry_bytes = plane.width * sizeof(T);
    stream_copy(reinterpret_cast<char*>(plane.targets(pair.target)),
                reinterpret_cast<char const*>(plane.values(pair.source)), count * entry_bytes,
                plane.pairs.count * entry_bytes > streaming_bytes);
  } else {
    move_scalars(plane, pair, count * plane.width);
  }
}

/// Pair by pair, also where targets repeat: a branch at the end of each short group would be mispredicted.
/// `pair_at` is valid below `limit`. `Sorted` targets are close enough for the CPU to fetch them by itself.
template <bool Sorted = false, class T, class Operation, class PairAt>
KOKKOS_FORCEINLINE_FUNCTION void move_pairs(Plane<T, Operation> const& plane, PairAt const& pair_at,
                                            std::int64_t begin, std::int64_t end, std::int64_t limit) {
  if (plane.width == 1) {
    auto const move = [&](IndexPair pair) {
      T* const target = plane.targets(pair.target);
      *target = plane.combine(*target, *plane.values(pair.source));
    };
    for (std::int64_t const last = plane.lead > 0 ? math::min(end, limit - plane.lead) : 0; begin < last;
         ++begin) {
      IndexPair const later = pair_at(begin + plane.lead);
      prefetch_ahead(plane.values(later.source), 0);
      if constexpr (!Sorted) prefetch_ahead(plane.targets(later.target), 0);
      move(pair_at(begin));
    }
    for (; begin < end; ++begin) move(pair_at(begin));
    return;
  }
  for (; begin < end; ++begin) {
    IndexPair const later = pair_at(math::min(begin + plane.lead, limit - 1));
    prefetch_ahead(plane.values(later.source), 0);
    prefetch_ahead(plane.values(later.source) + plane.width - 1, 0);
    prefetch_ahead(plane.targets(later.target), 0);
    prefetch_ahead(plane.targets(later.target) + plane.width - 1, 0);
    move_scalars(plane, pair_at(begin), plane.width);
  }
}

template <class T, class Operation>
KOKKOS_FORCEINLINE_FUNCTION void move_runs(Plane<T, Operation> const& plane, std::int64_t begin,
                                           std::int64_t end) {
  std::int64_t const entry_bytes = plane.width * sizeof(T);
  bool const is_dense = plane.source_stride == entry_bytes && plane.destination_stride == entry_bytes;
  for (Run const* next = plane.pairs.runs.holding(begin); begin < end; ++next) {
    Run const run = *next;
    std::int64_t const stop = math::min(end, run.end);
    if (is_dense && run.source_step == 1 && run.target_step == 1) {
      move_entries(plane, run(begin), stop - begin);
    } else {
      move_pairs(plane, run, begin, stop, run.end);
    }
    begin = stop;
  }
}

/// Groups of single scalars with listed sources, such as the cells around each node of a mesh.
template <class T, class Operation>
KOKKOS_FORCEINLINE_FUNCTION void gather_groups(Plane<T, Operation> const& plane, std::int64_t row,
                                               std::int64_t end_row) {
  Pairs const& pairs = plane.pairs;
  int const* const sources = pairs.sources.list;
  for (std::int64_t pair = pairs.starts(row); row < end_row; ++row) {
    std::int64_t const end = pairs.end_of(row);
    int const* const later = end + plane.lead <= pairs.count ? sources + plane.lead : sources;
    T* const target = plane.targets(pairs.targets(row));
    prefetch_ahead(later + pair, stream_lead_bytes);
    prefetch_ahead(target, stream_lead_bytes);
    T result = *target;
    for (; pair < end; ++pair) {
      prefetch_ahead(plane.values(later[pair]), 0);
      result = plane.combine(result, *plane.values(sources[pair]));
    }
    *target = result;
  }
}

template <class T, class Operation>
KOKKOS_FORCEINLINE_FUNCTION void move_groups(Plane<T, Operation> const& plane, std::int64_t row,
                                             std::int64_t end_row) {
  Pairs const& pairs = plane.pairs;
  if (!plane.inserts && plane.width == 1 && pairs.form == Form::grouped && pairs.sources.list)
    return gather_groups(plane, row, end_row);
  for (std::int64_t begin = pairs.starts(row), end = 0; row < end_row; ++row, begin = end) {
    end = pairs.end_of(row);
    for (int scalar = 0; scalar < plane.width; ++scalar) plane.move_group(row, begin, end, scalar);
  }
}

template <Form Storage, class T, class Operation>
KOKKOS_FORCEINLINE_FUNCTION void move_share(Plane<T, Operation> const& plane, std::int64_t begin,
                                            std::int64_t end) {
  Pairs const& pairs = plane.pairs;
  auto const pair_at = [&](std::int64_t k) { return IndexPair{pairs.sources(k), pairs.targets(k)}; };
  if constexpr (Storage == Form::adjacent) {
    move_entries(plane, pair_at(begin), end - begin);
  } else if constexpr (Storage == Form::distinct) {
    move_pairs(plane, pair_at, begin, end, pairs.count);
  } else if constexpr (Storage == Form::runs) {
    move_runs(plane, begin, end);
  } else if constexpr (Storage == Form::sorted) {
    while (!pairs.starts_group(begin)) ++begin;
    while (!pairs.starts_group(end)) ++end;
    auto const sorted_pair_at = [&](std::int64_t k) {
      return IndexPair{pairs.sources(k), pairs.targets.list[k]};
    };
    move_pairs<true>(plane, sorted_pair_at, begin, end, pairs.count);
  } else {
    move_groups(plane, begin, end);
  }
}
}  // namespace trowel::detail::scatter
