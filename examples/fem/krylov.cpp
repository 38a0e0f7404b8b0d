// Kokkos Kernels runs on the default instance, and so does the default Queue.
#include <fem/solver.hpp>

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_mult.hpp>
#include <KokkosSparse_spmv.hpp>

namespace trowel::examples {
struct InverseDiagonalKernel {
  fem::CrsMatrix matrix;
  Span<double> inverse;

  KOKKOS_FUNCTION void operator()(int i) const {
    auto const row = matrix.rowConst(i);
    for (int k = 0; k < row.length; ++k) {
      if (row.colidx(k) == i) inverse(i) = row.value(k) != 0 ? 1 / row.value(k) : 1;
    }
  }
};

Span<double> inverse_diagonal(fem::CrsMatrix const& matrix) {
  Span<double> const inverse("inverse diagonal", matrix.numRows());
  Kokkos::parallel_for("inverse diagonal", matrix.numRows(), InverseDiagonalKernel{matrix, inverse});
  return inverse;
}

namespace {
using KokkosBlas::axpby;
using Column = Span<double>;

class Krylov {
 public:
  Krylov(fem::CrsMatrix const& matrix, Span<double const> const& b, Column const& x, double tolerance,
         std::function<void(int, double)> report)
      : matrix_(matrix),
        scaling_(inverse_diagonal(matrix)),
        x_(x),
        r_(zeros()),
        tolerance_(tolerance),
        report_(std::move(report)) {
    Kokkos::deep_copy(x_, 0);
    Kokkos::deep_copy(r_, b);
  }

  int conjugate_gradients() {
    Column const z = zeros(), p = zeros(), image = zeros();
    for (double rho = 1; goes_on();) {
      KokkosBlas::mult(0, z, 1, scaling_, r_);
      double const before = std::exchange(rho, KokkosBlas::dot(r_, z));
      axpby(1.0, z, rho / before, p);
      KokkosSparse::spmv("N", 1.0, matrix_, p, 0.0, image);
      advance(rho / KokkosBlas::dot(p, image), p, image);
    }
    return iterations_;
  }

  /// Van der Vorst, SIAM J. Sci. Stat. Comput. 13 (1992). It starts anew where it would break down.
  int bicgstab() {
    Column const shadow = zeros(), p = zeros(), z = zeros(), v = zeros(), t = zeros();
    double rho = 0, alpha = 0, omega = 0, shadow_norm = 0;
    while (goes_on()) {
      double const before = std::exchange(rho, KokkosBlas::dot(shadow, r_));
      if (omega == 0 || std::abs(rho) < 1e-14 * shadow_norm * norm_) {
        axpby(1.0, r_, 0.0, shadow);
        axpby(1.0, r_, 0.0, p);
        shadow_norm = norm_;
        rho = norm_ * norm_;
      } else {
        axpby(-omega, v, 1.0, p);
        axpby(1.0, r_, rho / before * alpha / omega, p);
      }
      apply(p, z, v);
      alpha = advance(rho / KokkosBlas::dot(shadow, v), z, v);
      apply(r_, z, t);
      omega = advance(KokkosBlas::dot(t, r_) / KokkosBlas::dot(t, t), z, t);
    }
    return iterations_;
  }

 private:
  Column zeros() const { return Column("krylov", x_.extent(0)); }

  void apply(Column const& v, Column const& scaled, Column const& image) const {
    KokkosBlas::mult(0, scaled, 1, scaling_, v);
    KokkosSparse::spmv("N", 1.0, matrix_, scaled, 0.0, image);
  }

  /// Returns the step that was taken: none, if it is not finite.
  double advance(double step, Column const& direction, Column const& image) const {
    if (!std::isfinite(step)) return 0;
    axpby(step, direction, 1.0, x_);
    axpby(-step, image, 1.0, r_);
    return step;
  }

  bool goes_on() {
    norm_ = std::sqrt(KokkosBlas::dot(r_, r_));
    report_(iterations_, norm_);
    if (norm_ < best_norm_) {
      best_norm_ = norm_;
      best_iteration_ = iterations_;
    }
    // The iterations that a mesh needs grow with the number of its nodes along a line.
    double const patience = 500 + 10 * std::sqrt(static_cast<double>(x_.extent(0)));
    if (!(norm_ > tolerance_) || iterations_ - best_iteration_ > patience) return false;
    ++iterations_;
    return true;
  }

  fem::CrsMatrix matrix_;
  Column scaling_, x_, r_;
  double tolerance_, norm_ = 0, best_norm_ = std::numeric_limits<double>::infinity();
  int iterations_ = 0, best_iteration_ = 0;
  std::function<void(int, double)> report_;
};
}  // namespace

int solve_linear(fem::CrsMatrix const& matrix, bool is_definite, Span<double const> const& b,
                 Span<double> const& x, double tolerance, std::function<void(int, double)> const& report) {
  Krylov krylov(matrix, b, x, tolerance, report);
  return is_definite ? krylov.conjugate_gradients() : krylov.bicgstab();
}
}  // namespace trowel::examples
