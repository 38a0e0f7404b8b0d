// From marks to the keys of the next balanced tree.
#pragma once
#include <trowel/dg/tree.hpp>

namespace trowel::dg::detail {
struct UniformKeysKernel {
  static constexpr char const* label = "trowel::dg::uniform_keys";
  MortonCurve curve;
  int level;
  std::int64_t first;
  Span<CellKey> keys;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    keys(i) = MortonCurve::key((first + i) * curve.span(level), level);
  }
};

struct MarkBoxKernel {
  static constexpr char const* label = "trowel::dg::mark_box";
  Tree tree;
  Box box;
  Span<Mark> marks;

  KOKKOS_FUNCTION void operator()(std::int64_t element) const {
    Real3 const center = tree.center(static_cast<int>(element));
    bool is_inside = true;
    for (int axis = 0; axis < tree.dimension(); ++axis) {
      is_inside = is_inside && box.lower[axis] < center[axis] && center[axis] < box.upper[axis];
    }
    marks(element) = is_inside ? Mark::refine : Mark::keep;
  }
};

/// Marks the elements that have a finer neighbour which is to be split, and counts them.
struct SpreadRefinementKernel {
  static constexpr char const* label = "trowel::dg::spread_refinement";
  Tree tree;
  Span<Mark const> marks;
  Span<Mark> spread;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& added) const {
    int const element = static_cast<int>(i);
    Mark mark = marks(element);
    if (mark != Mark::refine) {
      tree.for_each_neighbor(element, [&](int other) {
        if (marks(other) == Mark::refine && tree.level(other) > tree.level(element)) mark = Mark::refine;
      });
    }
    added += mark != marks(element);
    spread(element) = mark;
  }
};

/// Leaves `coarsen` only on families that can merge, and counts the new elements.
struct SettleMarksKernel {
  static constexpr char const* label = "trowel::dg::settle_marks";
  /// Counted for an element that cannot be split; more than any tree has.
  static constexpr std::int64_t too_deep = std::int64_t{1} << 32;
  Tree tree;
  Span<Mark const> marks;
  Span<Mark> settled;

  /// A whole family of leaves lies on one rank.
  KOKKOS_FUNCTION bool can_merge(int first, int level) const {
    int const end = first + (1 << tree.dimension());
    if (level == 0 || first < 0 || end > tree.element_count()) return false;
    bool can = true;
    for (int sibling = first; can && sibling < end; ++sibling) {
      can = marks(sibling) == Mark::coarsen && tree.level(sibling) == level;
    }
    for (int sibling = first; can && sibling < end; ++sibling) {
      tree.for_each_neighbor(sibling, [&](int other) {
        can = can && tree.level(other) + (marks(other) == Mark::refine) <= level;
      });
    }
    return can;
  }

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& count) const {
    MortonCurve const curve{tree.dimension()};
    int const element = static_cast<int>(i), level = tree.level(element);
    int const child = curve.which_child(TreeAccess::leaves(tree).keys(element));
    if (marks(element) == Mark::refine) {
      settled(element) = Mark::refine;
      count += level == curve.max_level() ? too_deep : curve.children();
    } else if (marks(element) == Mark::coarsen && can_merge(element - child, level)) {
      settled(element) = Mark::coarsen;
      count += child == 0;
    } else {
      settled(element) = Mark::keep;
      ++count;
    }
  }
};

struct AdaptKeysKernel {
  static constexpr char const* label = "trowel::dg::adapt_keys";
  MortonCurve curve;
  Span<CellKey const> keys;
  Span<Mark const> marks;
  Span<CellKey> adapted;

  KOKKOS_FUNCTION void operator()(std::int64_t element, std::int64_t& next, bool is_final) const {
    auto const emit = [&](CellKey key) {
      if (is_final) adapted(next) = key;
      ++next;
    };
    CellKey const cell = keys(element);
    if (marks(element) == Mark::keep) {
      emit(cell);
    } else if (marks(element) == Mark::refine) {
      for (int child = 0; child < curve.children(); ++child) emit(curve.child(cell, child));
    } else if (curve.which_child(cell) == 0) {
      emit(curve.parent(cell));
    }
  }
};
}  // namespace trowel::dg::detail
