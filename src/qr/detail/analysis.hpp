// All that can be known before any arithmetic.
#pragma once
#include <qr/detail/front_tree.hpp>
#include <qr/detail/shapes.hpp>
#include <trowel/qr/options.hpp>

namespace trowel::detail::qr {
/// A column with one entry in the rows that earlier singletons have left. That row is a row of R as it
/// stands.
struct Singleton {
  int row, column;
};

struct Analysis {
  std::vector<Singleton> singletons;
  FrontTree tree;  ///< of the other rows and columns, under their numbers in the matrix
  std::vector<std::int64_t> row_offsets;  ///< of `tree.rows`, into `local_columns`
  std::vector<int> local_columns;         ///< each entry's column in its front
  std::vector<int> stages;                ///< of each front
  std::size_t allowance = 0;              ///< bytes of fronts to work on at once
  QrForecast forecast;
};

struct AnalysisRequest {
  QrOptions options;
  Machine machine;
  bool is_transposed = false;  ///< whether the user calls the rows columns
  bool is_dense = false;       ///< whether the matrix is a batch of dense blocks
};

/// `a` has no repeated entries. Its values only decide whether a singleton exceeds `tolerance`.
/// \throws InvalidArgument for a bad order; OutOfMemory if the factors or one front cannot fit.
Analysis analyse(HostMatrix const& a, double tolerance, AnalysisRequest const& request);

/// Whether the singletons still exceed `tolerance`, in a matrix of the analysed pattern.
bool singletons_hold(Analysis const& analysis, HostMatrix const& a, double tolerance);
}  // namespace trowel::detail::qr
