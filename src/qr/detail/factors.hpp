// Q and R on the host, and what is done with them.
//
// Nothing is permuted: Q works in place on a vector with a value for each row of A, and R on one with a value
// for each column. A column is live if it has a row of R, which `row_of_pivot` finds in the vector of rows.
#pragma once
#include <qr/detail/analysis.hpp>
#include <qr/detail/factor_store.hpp>

#include <string>

namespace trowel::detail::qr {
/// A front in echelon form. Its first `rank` rows are rows of R; those that other columns took follow, as the
/// contribution block; the rest are zero.
struct FactoredFront {
  std::vector<int> rows;   ///< the row of A in whose place each row stands
  std::vector<int> stair;  ///< for each column, the rows that start in it or before
  std::vector<int> taken;  ///< for each column, and one more, the rows that earlier columns took
  int rank = 0;
  /// Each column's part of R, then the tail of its Householder vector, which follows a leading 1.
  double* values = nullptr;
  double* taus = nullptr;
  bool is_packed = true;  ///< If not, the columns lie as they did while a CPU factorized them.

  int width() const { return static_cast<int>(stair.size()); }
  bool is_live(int j) const { return taken[j + 1] > taken[j]; }
  int r_length(int j) const { return std::min(taken[j + 1], rank); }
  int block_length(int j) const { return taken[j + 1] - r_length(j); }
  int tail_length(int j) const { return is_live(j) ? stair[j] - taken[j + 1] : 0; }

  /// Room for the longest column in the group of column `j`.
  std::int64_t group_stride(int j) const {
    return stride_for(stair[std::min(width(), (j / group_width + 1) * group_width) - 1]);
  }

  /// From the start of column `j` in `values` to that of the next.
  std::int64_t step(int j) const { return is_packed ? r_length(j) + tail_length(j) : group_stride(j); }
};

struct Factors {
  std::vector<FactoredFront> fronts;
  HostMatrix singleton_rows;      ///< each with its pivot first
  std::vector<int> live_columns;  ///< in the order of R's rows
  std::vector<int> row_of_pivot;  ///< for each column; -1 if it is not live
  double flops = 0;
  FactorStore store;  ///< of the fronts' values; kept for the next factorization
};

/// The vectors that the wide solves work on at once.
inline constexpr int solve_width = 16;

void apply_qt(Factors const& factors, Vector& by_row);
void apply_q(Factors const& factors, Vector& by_row);

/// Solves R x = y for `Width` interleaved vectors. In a live column `by_column` holds y, and in another the
/// given value of x.
template <int Width>
void solve_r(FrontTree const& tree, Factors const& factors, Vector& by_column);

/// Solves Rᵀ y = x over the live columns, and zeroes the others.
template <int Width>
void solve_rt(FrontTree const& tree, Factors const& factors, Vector& by_column);

/// R, with the columns under their numbers in A, in no order within a row.
HostMatrix rows_of_r(FrontTree const& tree, Factors const& factors);

/// For a reader. The values of R are multiplied by 2^`exponent`.
std::string describe_front(Analysis const& analysis, Factors const& factors, int front, int exponent);
}  // namespace trowel::detail::qr
