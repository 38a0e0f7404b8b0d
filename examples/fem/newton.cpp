#include <fem/solver.hpp>

#include <KokkosBlas1_axpby.hpp>

#include <fmt/format.h>

namespace trowel::examples {
namespace {
constexpr double newton_tolerance = 1e-12, first_linear_tolerance = 1e-4, shortest_step = 1e-6;

/// Rounding u to doubles leaves about this residual, which on a fine mesh is above the tolerance.
double rounding_floor(LinearSystem const& jacobian, Span<double> const& u) {
  std::vector<double> const inverse = to_host(Queue(), inverse_diagonal(jacobian.matrix)),
                            values = to_host(Queue(), u);
  double square = 0;
  for (std::size_t i = 0; i < values.size(); ++i) square += std::pow(values[i] / inverse[i], 2);
  return 4 * std::numeric_limits<double>::epsilon() * std::sqrt(jacobian.space.communicator().sum(square));
}
}  // namespace

NewtonHistory solve_newton(NonlinearSystem const& system, Span<double> const& u, int max_iterations,
                           Progress& progress) {
  Span<double> const residual("trowel::fem::residual", u.extent(0)), step("trowel::fem::step", u.extent(0)),
      start("trowel::fem::start", u.extent(0));
  InnerProducts const products(system.jacobian.space.communicator());
  system.residual(u, residual);
  double const first = products.norm(residual);
  double current = first, enough = newton_tolerance * first;
  NewtonHistory history;
  if (!std::isfinite(first)) return {{}, "the first residual is not finite"};
  while (current > enough) {
    auto const iteration = static_cast<int>(history.steps.size()) + 1;
    if (iteration > max_iterations) {
      history.failure = fmt::format("the relative residual is still {:.1e} after {} iterations",
                                    current / first, max_iterations);
      break;
    }
    progress.show(fmt::format("Newton step {}: assembling", iteration));
    system.update_jacobian(u);
    // A linear solve that gains as many digits as Newton's method has so far keeps its convergence quadratic.
    double const gain = system.is_linear ? 0 : first_linear_tolerance * current / first;
    double linear_residual = 0;
    int const linear_iterations = solve_linear(
        system.jacobian, residual, step, std::max(gain * current, enough / 10), [&](int count, double left) {
          linear_residual = left / current;
          if (progress.is_due())
            progress.show(fmt::format("Newton step {}: iteration {}, linear residual {:.1e}", iteration,
                                      count, linear_residual));
        });

    Kokkos::deep_copy(start, u);
    double length = 2, reached = 0;
    auto const is_descent = [&] { return reached <= (1 - 1e-4 * length) * current; };
    do {
      length /= 2;
      Kokkos::deep_copy(u, start);
      KokkosBlas::axpby(-length, step, 1.0, u);
      system.residual(u, residual);
      reached = products.norm(residual);
    } while (!is_descent() && length > shortest_step);
    if (!is_descent()) {
      Kokkos::deep_copy(u, start);
      history.failure = fmt::format(
          "no step along its direction lowers the relative residual {:.1e} in iteration {}, whose linear "
          "solve reached {:.1e}",
          current / first, iteration, linear_residual);
      break;
    }
    current = reached;
    history.steps.push_back({current / first, length, linear_iterations});
    enough = std::max(newton_tolerance * first, rounding_floor(system.jacobian, u));
  }
  return history;
}
}  // namespace trowel::examples
