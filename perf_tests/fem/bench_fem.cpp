// Items are unknowns. Bytes are the mesh, the vectors and the matrix's values, each once; for spmv, the whole
// matrix. Flops are the nominal counts of Trowel's algorithm, with a multiply-add as two, and for spmv two
// for each entry.
#include "diffusion.hpp"

#include <KokkosSparse_spmv.hpp>

#include <numeric>

#ifdef TROWEL_HAS_SACADO
#include "sacado_assembly.hpp"
#endif

namespace trowel::bench {
/// The integrand of u . R(u).
struct Work {
  KOKKOS_FUNCTION double operator()(fem::Point<double, 3> const& p) const {
    auto const terms = Diffusion{}(p);
    return dot(terms.flux, p.grad_u) - terms.source * p.u;
  }
};

namespace {
using DiffusionAssembler = fem::Assembler<Diffusion, 3>;

/// Of a cell with p points along each axis: a pass between nodes and points, and the work at all points.
constexpr double pass_flops(int p) { return 2.0 * 9 * p * p * p * p; }
constexpr double point_flops(int p, int derivatives) { return (130.0 + 60 * derivatives) * p * p * p; }
constexpr double jacobian_flops(int p) {
  return pass_flops(p) + point_flops(p, 4) + p * p * p * (36.0 * p * p * p + pass_flops(p));
}

/// Requires `problem.result` to be the derivative of the residual along v, by central differences.
void require_derivative(Queue const& queue, DiffusionProblem const& problem) {
  std::vector<double> const actual = to_host(queue, problem.result), u = to_host(queue, problem.u),
                            v = to_host(queue, problem.v);
  DiffusionAssembler assembler(queue, problem.space, {});
  std::vector<double> expected(u.size()), moved(u.size());
  for (double step : {1e-5, -1e-5}) {
    for (std::size_t i = 0; i < u.size(); ++i) moved[i] = u[i] + step * v[i];
    auto const shifted = to_device(queue, "trowel::bench::shifted", moved);
    assembler.residual(queue, shifted, problem.result);
    std::vector<double> const residual = to_host(queue, problem.result);
    for (std::size_t i = 0; i < u.size(); ++i) expected[i] += residual[i] / (2 * step);
  }
  require_error_within(reference::relative_error(actual, expected), 1e-8);
}

void multiply(fem::CrsMatrix const& matrix, DiffusionProblem const& problem) {
  KokkosSparse::spmv("N", 1.0, matrix, problem.v, 0.0, problem.result);
}

double matrix_bytes(fem::CrsMatrix const& matrix) {
  return 12.0 * matrix.nnz() + sizeof(fem::CrsMatrix::size_type) * matrix.numRows();
}

Job checked_jacobian(Queue const& queue, DiffusionProblem const& problem, fem::CrsMatrix const& matrix,
                     std::function<void()> const& call) {
  call();
  queue.fence();
  multiply(matrix, problem);
  Kokkos::fence();
  require_derivative(queue, problem);
  return {call, problem.bytes(1) + 8.0 * matrix.nnz(), 1.0 * problem.space.size(),
          jacobian_flops(problem.space.order() + 1) * problem.space.mesh().cell_count()};
}

template <int Order, class Physics>
Job assemble_jacobian(Queue const& queue, std::int64_t size) {
  DiffusionProblem const problem(queue, Order, size);
  fem::CrsMatrix const matrix = fem::make_matrix(queue, problem.space);
  auto const assembler = std::make_shared<fem::Assembler<Physics, 3>>(queue, problem.space, Physics{});
  Job job = checked_jacobian(queue, problem, matrix, [=] { assembler->jacobian(queue, problem.u, matrix); });
  job.counters["of_matrix_memory"] = static_cast<double>(assembler->workspace_bytes()) / matrix_bytes(matrix);
  return job;
}

#ifdef TROWEL_HAS_SACADO
template <int Order>
Job sacado_jacobian(Queue const& queue, std::int64_t size) {
  DiffusionProblem const problem(queue, Order, size);
  fem::CrsMatrix const matrix = fem::make_matrix(queue, problem.space);
  return checked_jacobian(queue, problem, matrix, sacado_assembly<Order>(queue, problem, matrix));
}
#endif

Job matrix_free_product(Queue const& queue, std::int64_t size) {
  DiffusionProblem const problem(queue, 2, size);
  auto const assembler = std::make_shared<DiffusionAssembler>(queue, problem.space, Diffusion{});
  auto const call = [=] { assembler->jacobian_product(queue, problem.u, problem.v, problem.result); };
  call();
  require_derivative(queue, problem);
  return {call, problem.bytes(3), 1.0 * problem.space.size(),
          (3 * pass_flops(3) + point_flops(3, 1)) * problem.space.mesh().cell_count()};
}

Job assembled_product(Queue const& queue, std::int64_t size) {
  DiffusionProblem const problem(queue, 2, size);
  fem::CrsMatrix const matrix = fem::make_matrix(queue, problem.space);
  DiffusionAssembler assembler(queue, problem.space, {});
  checked_jacobian(queue, problem, matrix, [&] { assembler.jacobian(queue, problem.u, matrix); });
  return {[=] { multiply(matrix, problem); }, matrix_bytes(matrix) + 16.0 * matrix.numRows(),
          1.0 * matrix.numRows(), 2.0 * matrix.nnz()};
}

Job assemble_residual(Queue const& queue, std::int64_t size) {
  DiffusionProblem const problem(queue, 2, size);
  auto const assembler = std::make_shared<DiffusionAssembler>(queue, problem.space, Diffusion{});
  auto const call = [=] { assembler->residual(queue, problem.u, problem.result); };
  call();
  std::vector<double> const u = to_host(queue, problem.u), residual = to_host(queue, problem.result);
  double const work = std::inner_product(u.begin(), u.end(), residual.begin(), 0.0);
  require_error_within(std::abs(work / assembler->integral(queue, problem.u, Work{}) - 1), 1e-10);
  return {call, problem.bytes(2), 1.0 * problem.space.size(),
          (2 * pass_flops(3) + point_flops(3, 0)) * problem.space.mesh().cell_count()};
}

Registration const fem_benchmarks([] {
  std::int64_t const size = detail::on_gpu ? 1'000'000 : 300'000;
  add("fem/jacobian_q1/trowel", size, assemble_jacobian<1, Diffusion>);
  add("fem/jacobian_q1/analytic", size, assemble_jacobian<1, DiffusionByHand>);
  add("fem/jacobian_q2/trowel", size, assemble_jacobian<2, Diffusion>);
  add("fem/jacobian_q2/analytic", size, assemble_jacobian<2, DiffusionByHand>);
#ifdef TROWEL_HAS_SACADO
  add("fem/jacobian_q1/sacado", size, sacado_jacobian<1>);
  add("fem/jacobian_q2/sacado", size, sacado_jacobian<2>);
#endif
  add("fem/jvp_q2/trowel", size, matrix_free_product);
  add("fem/jvp_q2/spmv", size, assembled_product);
  add("fem/residual_q2/trowel", size, assemble_residual);
});
}  // namespace
}  // namespace trowel::bench
