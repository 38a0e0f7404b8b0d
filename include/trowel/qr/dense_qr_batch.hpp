#pragma once
#include <trowel/qr/detail/transfer.hpp>
#include <trowel/qr/options.hpp>

#include <memory>

namespace trowel {
namespace detail::qr {
class Solver;
}

/// The QR factorizations of many dense matrices of one shape, as a forest of fronts in SparseQr's engine.
/// Each matrix has its own scale, tolerance and rank. Views are contiguous, in either layout, and every call
/// that takes a queue allocates and waits.
class DenseQrBatch {
 public:
  /// \param[in] matrices       (count, rows, cols)
  /// \param[in] memory_budget  as in QrOptions
  /// \throws InvalidArgument for NaN or infinity, with its position. \throws OutOfMemory
  template <class Matrices>
  DenseQrBatch(Queue const& queue, Matrices const& matrices, std::size_t memory_budget = 0)
      : DenseQrBatch(detail::qr::input_array<3, 3>(matrices), queue, memory_budget) {}

  DenseQrBatch(DenseQrBatch&&) noexcept;
  DenseQrBatch& operator=(DenseQrBatch&&) noexcept;
  ~DenseQrBatch();

  std::vector<int> ranks() const;

  /// Solves each problem as SparseQr::solve does, and reports the norms of each, and whether all are
  /// reliable. `b` is (count, rows), and `x` is (count, cols).
  /// \throws InvalidArgument for other extents, or for NaN or infinity in `b`; `x` is then untouched.
  template <class B, class X>
  QrSolveReport solve(Queue const& queue, B const& b, X const& x) {
    return solve_arrays(queue, detail::qr::input_array<2, 2>(b), detail::qr::output_array<2, 2>(x));
  }

 private:
  DenseQrBatch(detail::qr::DenseArray const& matrices, Queue const& queue, std::size_t memory_budget);
  QrSolveReport solve_arrays(Queue const& queue, detail::qr::DenseArray const& b,
                             detail::qr::DenseArray const& x);
  detail::qr::Solver& solver() const;

  std::int64_t count_, rows_, cols_;
  std::vector<int> exponents_;  ///< of the power of two that each matrix was divided by
  std::unique_ptr<detail::qr::Solver> solver_;
};
}  // namespace trowel
