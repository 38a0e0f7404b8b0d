// The fronts that an order of the columns leads to (Davis, ACM TOMS 38(1), 2011).
#pragma once
#include <qr/detail/ordering.hpp>

namespace trowel::detail::qr {
/// A dense matrix made of some rows of A and its children's contribution blocks. Its first `pivots` columns
/// give rows of R; what is left of the others, made triangular, is its own contribution block.
struct Front {
  int parent = -1;
  int first_pivot = 0, pivots = 0;  ///< a range of FrontTree::order
  int first_row = 0, own_rows = 0;  ///< a range of FrontTree::rows
  std::int64_t first_column = 0;    ///< with `width`, a range of FrontTree::columns
  int width = 0;
  int height = 0;                  ///< predicted
  int most_height = 0;             ///< whichever columns turn out to be dependent
  std::int64_t block_entries = 0;  ///< predicted
};

struct FrontTree {
  std::vector<Front> fronts;   ///< children before parents, and each subtree in one run
  std::vector<int> order;      ///< the columns, as they are eliminated
  std::vector<int> rows;       ///< those with entries, sorted by the column that is eliminated first
  std::vector<int> leftmost;   ///< for each of `rows`, that column's place in its front
  std::vector<int> columns;    ///< each front's, in the order of elimination
  std::vector<int> in_parent;  ///< for each of `columns` that is no pivot, its place in the parent
  double flops = 0, r_entries = 0, householder_entries = 0;
  bool is_complete = false;  ///< If not, it has only `r_entries`.
};

/// Stops, in time proportional to the pattern, if R would have more than `most_r_entries`.
FrontTree grow_tree(Pattern const& pattern, std::vector<int> const& order, double most_r_entries);

/// The flops of a reflector of `length` rows that is applied to `columns` others.
inline double reflector_flops(int length, int columns) {
  return length > 1 ? length * (4.0 * columns + 3) : 0;
}
}  // namespace trowel::detail::qr
