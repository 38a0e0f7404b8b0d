#include <qr/contender.hpp>
#include <qr/detail/trace.hpp>

#include <SuiteSparseQR_C.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string_view>

namespace trowel::bench {
namespace {
struct Ordering {
  char const* name;
  int code;
};
constexpr Ordering orderings[] = {
    {"colamd", SPQR_ORDERING_COLAMD}, {"amd", SPQR_ORDERING_AMD}, {"metis", SPQR_ORDERING_METIS}};

class Spqr {
 public:
  explicit Spqr(reference::SparseRows const& a) : is_wide_(a.rows() < a.cols) {
    cholmod_l_start(&common_);
    // It takes a tall matrix by columns.
    reference::SparseRows const columns = is_wide_ ? a : a.transposed();
    a_ = cholmod_l_allocate_sparse(columns.cols, columns.rows(), columns.values.size(), 1, 1, 0, CHOLMOD_REAL,
                                   &common_);
    std::copy(columns.offsets.begin(), columns.offsets.end(), static_cast<std::int64_t*>(a_->p));
    std::copy(columns.columns.begin(), columns.columns.end(), static_cast<std::int64_t*>(a_->i));
    std::copy(columns.values.begin(), columns.values.end(), static_cast<double*>(a_->x));
    b_ = cholmod_l_zeros(a.rows(), 1, CHOLMOD_REAL, &common_);
    std::copy_n(reference::standard_right_hand_side(a.rows()).begin(), a.rows(), static_cast<double*>(b_->x));
    choose_ordering();
  }
  Spqr(Spqr const&) = delete;
  Spqr& operator=(Spqr const&) = delete;
  ~Spqr() {
    cholmod_l_free_sparse(&a_, &common_);
    cholmod_l_free_dense(&b_, &common_);
    cholmod_l_finish(&common_);
  }

  QrOutcome run() {
    auto* factors = SuiteSparseQR_C_factorize(ordering_.code, SPQR_DEFAULT_TOL, a_, &common_);
    if (!factors) throw std::runtime_error("SuiteSparseQR failed");
    detail::qr::Stopwatch const clock;
    cholmod_dense* y = is_wide_ ? SuiteSparseQR_C_solve(SPQR_RTX_EQUALS_ETB, factors, b_, &common_)
                                : SuiteSparseQR_C_qmult(SPQR_QTX, factors, b_, &common_);
    cholmod_dense* x = is_wide_ ? SuiteSparseQR_C_qmult(SPQR_QX, factors, y, &common_)
                                : SuiteSparseQR_C_solve(SPQR_RETX_EQUALS_B, factors, y, &common_);
    auto const* const values = static_cast<double const*>(x->x);
    QrOutcome outcome{{values, values + x->nrow},
                      {{"analysis_s", common_.SPQR_analyze_time},
                       {"factorization_s", common_.SPQR_factorize_time},
                       {"solve_s", clock.seconds()},
                       {"flops", common_.SPQR_flopcount},
                       {"rank", static_cast<double>(common_.SPQR_istat[4])}},
                      ordering_.name};
    cholmod_l_free_dense(&x, &common_);
    cholmod_l_free_dense(&y, &common_);
    SuiteSparseQR_C_free(&factors, &common_);
    return outcome;
  }

 private:
  void choose_ordering() {
    constexpr double flops_per_second = 3e10;
    char const* const threads = std::getenv("OPENBLAS_NUM_THREADS");
    bool const counts_analysis = threads && std::string_view(threads) == "1";
    double best = INFINITY;
    char const* const wanted = std::getenv("TROWEL_BENCH_SPQR_ORDERING");
    for (Ordering const& ordering : orderings) {
      if (wanted && std::string_view(wanted) == ordering.name) {
        ordering_ = ordering;
        return;
      }
    }
    for (Ordering const& ordering : orderings) {
      detail::qr::Stopwatch const clock;
      auto* analysis = SuiteSparseQR_C_symbolic(ordering.code, 0, a_, &common_);
      double const seconds =
          (counts_analysis ? clock.seconds() : 0) + common_.SPQR_flopcount_bound / flops_per_second;
      if (analysis && seconds < best) {
        best = seconds;
        ordering_ = ordering;
      }
      SuiteSparseQR_C_free(&analysis, &common_);
    }
  }

  bool is_wide_;
  Ordering ordering_ = orderings[0];
  cholmod_common common_;
  cholmod_sparse* a_;
  cholmod_dense* b_;
};
}  // namespace

QrContender spqr_contender(reference::SparseRows const& a) {
  return [spqr = std::make_shared<Spqr>(a)] { return spqr->run(); };
}
}  // namespace trowel::bench
