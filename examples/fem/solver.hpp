#pragma once
#include <common/report.hpp>
#include <trowel/fem.hpp>

#include <functional>
#include <string>
#include <vector>

namespace trowel::examples {
/// Inner products of vectors that are spread over ranks, in one kernel and one sum over the ranks: each such
/// call makes the host wait for the device, and every rank for the slowest.
class InnerProducts {
 public:
  static constexpr int most = 5;
  using Pair = std::pair<Span<double const>, Span<double const>>;

  explicit InnerProducts(Communicator const& ranks) : ranks_(ranks) {}

  std::vector<double> operator()(std::initializer_list<Pair> pairs) const;
  double norm(Span<double const> const& v) const { return std::sqrt((*this)({{v, v}})[0]); }

 private:
  Communicator ranks_;
};

/// This rank's rows of a matrix on the unknowns of `space`.
struct LinearSystem {
  fem::SpaceBase space;
  fem::CrsMatrix matrix;
  bool is_definite;
};

/// Solves the system for `b` with Jacobi's preconditioner, until the residual's norm is `tolerance` or stops
/// falling: by conjugate gradients if it is definite, else by BiCGStab. Returns the number of iterations.
int solve_linear(LinearSystem const& system, Span<double const> const& b, Span<double> const& x,
                 double tolerance, std::function<void(int iteration, double residual)> const& report);

/// The reciprocals of the diagonal.
Span<double> inverse_diagonal(fem::CrsMatrix const& matrix);

struct NonlinearSystem {
  std::function<void(Span<double const> const& u, Span<double> const& residual)> residual;
  std::function<void(Span<double const> const& u)> update_jacobian;
  LinearSystem jacobian;
  bool is_linear;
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

/// The counts and the integral are those of all ranks.
struct FemSolution {
  DistributedMesh mesh;
  fem::SpaceBase space;
  std::vector<double> u;  ///< with its ghosts
  NewtonHistory history;
  std::int64_t free_unknowns, nonzeros;
  double integral;
};

FemSolution solve_problem(DistributedMesh const& mesh, FemOptions const& options, Progress& progress);

/// One VTU file, or on several ranks a PVTU file and its pieces.
void write_solution(std::string const& path, FemSolution const& solution);
}  // namespace trowel::examples
