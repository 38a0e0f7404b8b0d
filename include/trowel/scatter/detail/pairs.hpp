// A plan's pairs as kernels see them.
#pragma once
#include <Kokkos_Macros.hpp>

#include <cstdint>

namespace trowel::detail::scatter {
/// Indices that are listed, or else strided.
struct Sequence {
  int const* list = nullptr;
  std::int64_t first = 0, step = 1;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t operator()(std::int64_t k) const {
    return list ? list[k] : first + k * step;
  }
  KOKKOS_FUNCTION bool is_contiguous() const { return !list && step == 1; }
};

struct IndexPair {
  std::int64_t source, target;
};

/// The pairs [start, end), whose sources and targets are both strided.
struct Run {
  int start, end, source, target, source_step, target_step;

  KOKKOS_FORCEINLINE_FUNCTION IndexPair operator()(std::int64_t pair) const {
    int const offset = static_cast<int>(pair) - start;
    return {source + offset * source_step, target + offset * target_step};
  }
};

struct Runs {
  static constexpr int mark_spacing = 32;
  Run const* list = nullptr;
  int const* marks = nullptr;  ///< the run of every `mark_spacing`-th pair

  KOKKOS_FORCEINLINE_FUNCTION Run const* holding(std::int64_t pair) const {
    Run const* run = list + marks[static_cast<unsigned>(pair) / mark_spacing];
    while (run->end <= pair) ++run;
    return run;
  }
};

/// How a set of pairs is stored. Those of one target, a group, are adjacent and in the caller's order.
enum class Form : std::uint8_t {
  adjacent,  ///< one stretch of scalars onto another; a batch's arrays decide this, not the plan
  distinct,  ///< a target for each pair, and none repeats
  runs,      ///< runs of pairs, and no target repeats
  sorted,    ///< a target for each pair
  grouped,   ///< a target and a start for each group
  partial    ///< a start for each group, whose values are combined into the entry of the group's number
};

/// The pairs [begin, end) that go to `target`.
struct Group {
  std::int64_t begin, end, target;
};

struct Pairs {
  Form form = Form::distinct;
  std::int64_t count = 0;
  std::int64_t rows = 0;  ///< the groups where they have starts, else `count`
  Sequence sources = {}, targets = {}, starts = {};
  Runs runs = {};

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t end_of(std::int64_t row) const {
    return row + 1 < rows ? starts(row + 1) : count;
  }

  /// For the sorted form. The end of the pairs counts as a start.
  KOKKOS_FORCEINLINE_FUNCTION bool starts_group(std::int64_t pair) const {
    return pair == 0 || pair == count || targets.list[pair] != targets.list[pair - 1];
  }

  /// For any form. It is empty for a sorted pair that is not the first of its group.
  KOKKOS_FUNCTION Group group(std::int64_t row) const {
    if (form == Form::runs) return {row, row + 1, (*runs.holding(row))(row).target};
    if (form == Form::grouped || form == Form::partial) return {starts(row), end_of(row), targets(row)};
    std::int64_t end = row + 1;
    if (form == Form::sorted) {
      if (!starts_group(row)) return {row, row, 0};
      while (!starts_group(end)) ++end;
    }
    return {row, end, targets(row)};
  }

  /// For any form.
  KOKKOS_FUNCTION std::int64_t source(std::int64_t pair) const {
    return form == Form::runs ? (*runs.holding(pair))(pair).source : sources(pair);
  }
};
}  // namespace trowel::detail::scatter
