#pragma once
#include <trowel/ad/detail/evaluate_kernel.hpp>
#include <trowel/ad/dual_math.hpp>

namespace trowel::ad {
/// The calls of a kernel: each `cell` in [0, cells) with each `row` in [0, rows).
struct Range {
  template <class Cells, class Rows = int>
  Range(Cells cell_count, Rows row_count = 1)
      : cells(static_cast<std::int64_t>(cell_count)), rows(static_cast<std::int64_t>(row_count)) {}

  std::int64_t cells, rows;
};

/// Marks an array that the kernel writes: its elements take `=`, `+=` and `-=`, and cannot be read.
template <class T, int Rank>
detail::Marked<T, Rank, detail::Role::output> output(DualArray<T, Rank> const& array) {
  static_assert(!std::is_const_v<T>, "trowel::ad::output: the array is read-only");
  return {array};
}

/// Marks an input that all rows of a cell read: a team first copies its cells' elements to team scratch. The
/// kernel may read it only with `cell` as the first index. An input too large for scratch is read where it
/// is.
template <class T, int Rank>
detail::Marked<T const, Rank, detail::Role::scratch_input> in_scratch(DualArray<T, Rank> const& array) {
  return {array};
}

/// Marks an input that may have no derivatives. The kernel then gets its elements as plain numbers, which
/// cost no arithmetic on zeros. Each such input doubles the versions of the kernel that are compiled.
template <class T, int Rank>
detail::Marked<T const, Rank, detail::Role::undecided_input> maybe_constant(DualArray<T, Rank> const& array) {
  return {array};
}

/// Runs generic code on arrays with any number of derivatives: `kernel(cell, row, arguments...)` over
/// `range`.
///
/// Teams take cells, and their lanes take rows and chunks of the derivatives. So the kernel is called once
/// per chunk, and must have no effect but on its outputs. For each DualArray it gets an object with
/// `extent(axis)`, whose elements `(i, j, ...)` are of its `value_type`, a small Dual. Any other argument,
/// such as a View of constants, reaches it as it is. Calls for different cells or rows must write different
/// elements, and no output may overlap an input.
///
/// Enqueues one kernel, named `label`; neither allocates nor waits.
///
/// \throws InvalidArgument unless all arrays have the same derivative count, apart from inputs that have
/// none; if an output overlaps itself, another array or a View; if the first extent of an output or an
/// `in_scratch` array is less than the number of cells; or if `range` is negative or too large.
template <class Kernel, class... Arguments>
void evaluate(Queue const& queue, std::string const& label, Range const& range, Kernel const& kernel,
              Arguments const&... arguments) {
  detail::decide_roles<sizeof...(Arguments)>(queue, label.c_str(), range.cells, range.rows, kernel,
                                             arguments...);
}
}  // namespace trowel::ad
