// Kokkos Kernels runs on the default instance, and so does the default Queue. An iteration of either method
// waits for inner products twice.
#include <fem/solver.hpp>

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_mult.hpp>
#include <KokkosSparse_spmv.hpp>

namespace trowel::examples {
struct InnerProductsKernel {
  using value_type = double[];
  int value_count;
  double const *left[InnerProducts::most], *right[InnerProducts::most];

  KOKKOS_FUNCTION void operator()(int i, double* sums) const {
    for (int k = 0; k < value_count; ++k) sums[k] += left[k][i] * right[k][i];
  }
};

std::vector<double> InnerProducts::operator()(std::initializer_list<Pair> pairs) const {
  InnerProductsKernel kernel{};
  for (auto const& [left, right] : pairs) {
    kernel.left[kernel.value_count] = left.data();
    kernel.right[kernel.value_count++] = right.data();
  }
  std::vector<double> sums(pairs.size());
  Kokkos::parallel_reduce("trowel::fem::inner_products", pairs.begin()->first.extent(0), kernel,
                          Kokkos::View<double*, Kokkos::HostSpace>(sums.data(), sums.size()));
  Queue().fence();
  return ranks_.sum(std::move(sums));
}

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
  Span<double> const inverse("trowel::fem::inverse_diagonal", matrix.numRows());
  Kokkos::parallel_for("trowel::fem::inverse_diagonal", matrix.numRows(),
                       InverseDiagonalKernel{matrix, inverse});
  return inverse;
}

namespace {
using KokkosBlas::axpby;
using Column = Span<double>;

class Krylov {
 public:
  Krylov(LinearSystem const& system, Span<double const> const& b, Column const& x, double tolerance,
         std::function<void(int, double)> report)
      : system_(system),
        products_(system.space.communicator()),
        scaling_(inverse_diagonal(system.matrix)),
        x_(x),
        r_(zeros()),
        ghosted_("trowel::fem::krylov", system.matrix.numCols()),
        direction_(ghosted_.data(), x.extent(0)),
        tolerance_(tolerance),
        report_(std::move(report)) {
    Kokkos::deep_copy(x_, 0);
    Kokkos::deep_copy(r_, b);
  }

  int conjugate_gradients() {
    Column const z = zeros(), image = zeros();
    for (double rho = 1;;) {
      KokkosBlas::mult(0, z, 1, scaling_, r_);
      std::vector<double> const sums = products_({{r_, r_}, {r_, z}});
      if (!goes_on(std::sqrt(sums[0]))) return iterations_;
      axpby(1.0, z, sums[1] / rho, direction_);
      rho = sums[1];
      multiply(image);
      advance(rho / products_({{direction_, image}})[0], image);
    }
  }

  /// Van der Vorst, SIAM J. Sci. Stat. Comput. 13 (1992). It starts anew where it would break down.
  int bicgstab() {
    Column const shadow = zeros(), p = zeros(), v = zeros(), t = zeros();
    double rho = 0, rho_before = 0, alpha = 0, omega = 0, shadow_norm = 0, norm = products_.norm(r_);
    while (goes_on(norm)) {
      if (omega == 0 || std::abs(rho) < 1e-14 * shadow_norm * norm) {
        axpby(1.0, r_, 0.0, shadow);
        axpby(1.0, r_, 0.0, p);
        shadow_norm = norm;
        rho = norm * norm;
      } else {
        axpby(-omega, v, 1.0, p);
        axpby(1.0, r_, rho / rho_before * alpha / omega, p);
      }
      KokkosBlas::mult(0, direction_, 1, scaling_, p);
      multiply(v);
      alpha = advance(rho / products_({{shadow, v}})[0], v);
      KokkosBlas::mult(0, direction_, 1, scaling_, r_);
      multiply(t);
      // These also give the next iteration's products with r - omega t.
      std::vector<double> const sums = products_({{t, r_}, {t, t}, {r_, r_}, {shadow, r_}, {shadow, t}});
      omega = advance(sums[0] / sums[1], t);
      rho_before = std::exchange(rho, sums[3] - omega * sums[4]);
      double const square = sums[2] - omega * sums[0];
      norm = square > 1e-8 * sums[2] ? std::sqrt(square) : products_.norm(r_);
    }
    return iterations_;
  }

 private:
  Column zeros() const { return Column("trowel::fem::krylov", x_.extent(0)); }

  /// The matrix times the direction.
  void multiply(Column const& image) const {
    system_.space.update_ghosts(Queue(), ghosted_);
    if (image.extent(0) > 0) KokkosSparse::spmv("N", 1.0, system_.matrix, ghosted_, 0.0, image);
  }

  /// Moves along the direction. Returns the step that was taken: none, if it is not finite.
  double advance(double step, Column const& image) const {
    if (!std::isfinite(step)) return 0;
    axpby(step, direction_, 1.0, x_);
    axpby(-step, image, 1.0, r_);
    return step;
  }

  bool goes_on(double norm) {
    report_(iterations_, norm);
    if (norm < best_norm_) {
      best_norm_ = norm;
      best_iteration_ = iterations_;
    }
    // The iterations that a mesh needs grow with the number of its nodes along a line.
    double const patience = 500 + 10 * std::sqrt(static_cast<double>(system_.space.global_size()));
    if (!(norm > tolerance_) || iterations_ - best_iteration_ > patience) return false;
    ++iterations_;
    return true;
  }

  LinearSystem system_;
  InnerProducts products_;
  Column scaling_, x_, r_;
  Column ghosted_, direction_;  ///< the second is the owned part of the first
  double tolerance_, best_norm_ = std::numeric_limits<double>::infinity();
  int iterations_ = 0, best_iteration_ = 0;
  std::function<void(int, double)> report_;
};
}  // namespace

int solve_linear(LinearSystem const& system, Span<double const> const& b, Span<double> const& x,
                 double tolerance, std::function<void(int, double)> const& report) {
  Kokkos::Profiling::pushRegion("trowel::fem::linear_solve");
  Krylov krylov(system, b, x, tolerance, report);
  int const iterations = system.is_definite ? krylov.conjugate_gradients() : krylov.bicgstab();
  Kokkos::Profiling::popRegion();
  return iterations;
}
}  // namespace trowel::examples
