// The whole of SparseQr, on host arrays.
#pragma once
#include <qr/detail/factors.hpp>
#include <qr/detail/trace.hpp>

#include <optional>

namespace trowel {
class Queue;
}

namespace trowel::detail::qr {
/// It factorizes A, or Aᵀ if A is wide, divided by a power of two that brings its entries near 1.
class Solver {
 public:
  /// Analyses.
  Solver(Queue const& queue, HostMatrix a, QrOptions const& options, bool is_dense = false);

  /// Takes new values in the analysed pattern, and leaves the Solver without a factorization.
  void replace_values(HostMatrix a);
  void factorize(Queue const& queue);

  int rows() const { return request_.is_transposed ? tall_.cols : tall_.rows; }
  int cols() const { return request_.is_transposed ? tall_.rows : tall_.cols; }
  /// b - A x
  Vector residual(Vector b, Vector const& x) const;
  QrForecast const& forecast() const { return analysis_.forecast; }
  QrStatistics const& statistics() const { return statistics_; }
  /// \throws Error unless there is a factorization
  Solver const& factorized() const;

  // These need a factorization.
  std::vector<int> const& live_columns() const { return factors_.live_columns; }
  bool is_reliable() const { return is_reliable_; }
  QrSolveReport solve(Queue const& queue, HostColumns const& b, HostColumns& x);
  void multiply_by_q(bool transpose, HostColumns& x) const;
  std::vector<int> column_order() const;
  HostMatrix r() const;
  std::string dump_front(int front) const;
  std::string trace() const { return trace_ ? trace_->json() : std::string(); }

 private:
  struct Scaled {
    HostMatrix tall;
    int exponent;
  };
  static Scaled made_tall(HostMatrix a);
  void adopt(Scaled scaled);
  void factorize_without_dropped(Queue const& queue);

  double repair(Queue const& queue);
  bool exchange_columns(double threshold, std::vector<char>& is_dropped) const;
  Vector overlap_with_others(Vector by_row) const;
  std::vector<int> columns_outside_span() const;
  Vector column_of_r(int column) const;

  HostMatrix null_vectors() const;
  Vector basic_solution(Vector b) const;
  Vector shortest_solution(Vector b) const;
  struct Verdict {
    Vector gradient;  ///< Aᵀ(b - A x)
    double residual_norm;
    /// Whether rounding, and a change of the dependent columns by the tolerance, explain the gradient.
    bool is_optimal;
  };
  Verdict judge(Vector const& b, Vector const& x) const;
  Verdict solve_one(Vector const& b, Vector& x) const;

  AnalysisRequest request_;
  HostMatrix tall_;
  int exponent_ = 0;
  double column_norm_ = 0, default_tolerance_ = 0, tolerance_ = 0;  ///< of `tall_`
  Analysis analysis_;
  Factors factors_;
  /// For each column, whether a repair had it factorized as if it were zero; empty without a repair.
  std::vector<char> is_dropped_;
  /// Of a basis of `tall_`'s null space; made by the first solve of a wide, rank-deficient problem.
  std::unique_ptr<Solver> null_space_;
  bool is_factorized_ = false, is_reliable_ = false;
  QrStatistics statistics_;
  std::optional<Trace> trace_;
};
}  // namespace trowel::detail::qr
