#pragma once
#include <common/report.hpp>
#include <trowel/fem.hpp>

#include <functional>
#include <string>
#include <vector>

namespace trowel::examples {
/// Solves `matrix` x = b with Jacobi's preconditioner, until the residual's norm is `tolerance` or stops
/// falling: by conjugate gradients if `is_definite`, else by BiCGStab. Returns the number of iterations.
int solve_linear(fem::CrsMatrix const& matrix, bool is_definite, Span<double const> const& b,
                 Span<double> const& x, double tolerance,
                 std::function<void(int iteration, double residual)> const& report);

/// The reciprocals of the diagonal.
Span<double> inverse_diagonal(fem::CrsMatrix const& matrix);

struct NonlinearSystem {
  std::function<void(Span<double const> const& u, Span<double> const& residual)> residual;
  std::function<void(Span<double const> const& u)> update_jacobian;
  fem::CrsMatrix jacobian;
  bool is_definite;
};

struct NewtonStep {
  double residual;  ///< after the step, over the first
  double length;
  int linear_iterations;
};

struct NewtonHistory {
  std::vector<NewtonStep> steps;
  std::string failure;  ///< empty if it converged
};

/// Newton's method with a backtracking line search, from `u`.
NewtonHistory solve_newton(NonlinearSystem const& system, Span<double> const& u, int max_iterations,
                           Progress& progress);

struct FemOptions {
  std::string problem = "poisson";
  int order = 1, quadrature_points = 0, max_iterations = 30;
  double load = 1;
};

struct FemSolution {
  fem::SpaceBase space;
  std::vector<double> u;
  NewtonHistory history;
  std::size_t free_unknowns, nonzeros;
  double integral;
};

FemSolution solve_problem(Mesh const& mesh, FemOptions const& options, Progress& progress);

void write_solution(std::string const& path, FemSolution const& solution);
}  // namespace trowel::examples
