// What a QR factorization is told, and what it tells.
#pragma once
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace trowel {
/// How the columns are ordered. `best` takes the least predicted flops of COLAMD, AMD and METIS; on a large
/// graph it passes over one that would take longer to compute than it could save.
enum class QrOrdering { best, colamd, amd, metis, natural, given };

/// "best", "colamd", ...
char const* name_of(QrOrdering ordering);

struct QrOptions {
  QrOrdering ordering = QrOrdering::best;
  /// For `QrOrdering::given`: each column once (each row, if the matrix is wide), in the order of
  /// elimination.
  std::vector<int> order = {};
  /// A column counts as dependent if no more than this norm is left of it. The default is
  /// 20 (rows + cols) 2^-52 times the largest norm of a column (of a row, if the matrix is wide). Less than
  /// about 1e-100 of the largest entry counts as nothing under any tolerance, also under 0.
  std::optional<double> tolerance = {};
  /// The most bytes that fronts and contribution blocks may take in the queue's memory; 0 for no limit.
  std::size_t memory_budget = 0;
  /// Whether to record the schedule, for SparseQr::trace().
  bool trace = false;
};

/// What the analysis predicts. Dependent columns change the flops and the bytes somewhat.
struct QrForecast {
  QrOrdering ordering = QrOrdering::natural;  ///< the one that was taken
  int singletons = 0, fronts = 0, stages = 1;
  double flops = 0;
  std::int64_t r_entries = 0;
  std::size_t factor_bytes = 0;   ///< R and the Householder vectors, in host memory
  std::size_t working_bytes = 0;  ///< fronts and contribution blocks, in the queue's memory
  std::size_t least_budget = 0;   ///< the smallest `memory_budget` that this analysis accepts
};

/// What the last factorization found and took.
struct QrStatistics {
  double tolerance = 0;
  double condition = 1;  ///< an estimate from below, for the independent columns
  double flops = 0;
  int repairs = 0;  ///< further factorizations, each without some columns that had left R nearly singular
  double analysis_seconds = 0, factorization_seconds = 0;
  double check_seconds = 0;  ///< to estimate the condition
};

/// The norms have one value for each right-hand side, or for each problem of a batch.
struct QrSolveReport {
  bool reliable = true;  ///< whether the factorization is, and each solution passed the test of optimality
  std::vector<double> residual_norms, solution_norms;
};
}  // namespace trowel
