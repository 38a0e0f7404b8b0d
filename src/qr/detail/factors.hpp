// Q and R on the host, and what is done with them.
//
// Nothing is permuted: Q works in place on a vector with a value for each row of A, and R on one with a value
// for each column. A column is live if it has a row of R, which `row_of_pivot` finds in the vector of rows.
#pragma once
#include <qr/detail/analysis.hpp>
#include <qr/detail/arena.hpp>

#include <optional>
#include <string>

namespace trowel::detail::qr {
/// A front in echelon form. Its first `rank` rows are rows of R; those that other columns took follow, as the
/// contribution block; the rest are zero.
struct FactoredFront {
  std::vector<int> rows;   ///< the row of A in whose place each row stands
  std::vector<int> stair;  ///< for each column, the rows that start in it or before
  std::vector<int> taken;  ///< for each column, and one more, the rows that earlier columns took
  int rank = 0;
  double* r = nullptr;  ///< the columns of R, one after another
  double* householder =
      nullptr;  ///< for each live column, τ in place of its vector's leading 1, and the rest

  int width() const { return static_cast<int>(stair.size()); }
  bool is_live(int j) const { return taken[j + 1] > taken[j]; }
  int r_length(int j) const { return std::min(taken[j + 1], rank); }
  int block_length(int j) const { return taken[j + 1] - r_length(j); }
  int householder_length(int j) const { return is_live(j) ? stair[j] - taken[j] : 0; }
};

struct Factors {
  std::vector<FactoredFront> fronts;
  HostMatrix singleton_rows;      ///< each with its pivot first
  std::vector<int> live_columns;  ///< in the order of R's rows
  std::vector<int> row_of_pivot;  ///< for each column; -1 if it is not live
  double flops = 0;
  std::optional<Arena> store;  ///< of the fronts' values; kept for the next factorization
  std::vector<Block> blocks;   ///< taken from it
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
