// Items are unknowns. Bytes are the mesh, the vectors and the matrix's values, each once; for spmv, the whole
// matrix. Flops are the nominal counts of Trowel's algorithm, with a multiply-add as two, and for spmv two
// for each entry.
#include "diffusion.hpp"

#include <harness/ranks.hpp>

#include <sys/resource.h>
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
/// Of a cell with p points along each axis: a pass between nodes and points, and the work at all points.
constexpr double pass_flops(int p) { return 2.0 * 9 * p * p * p * p; }
constexpr double point_flops(int p, int derivatives) { return (130.0 + 60 * derivatives) * p * p * p; }
constexpr double jacobian_flops(int p) {
  // For each pair of nodes along x: 16 sums along x, and for each pair along y, 9 along y and 4 along z.
  return pass_flops(p) + point_flops(p, 4) + 2.0 * p * p * (16 * p * p * p + 13 * p * p * p * p);
}

template <int Components>
using PhysicsOf = std::conditional_t<Components == 1, Diffusion, Solid>;

/// Of a scalar field on hexahedra; 0 for the other spaces, whose flops are not counted.
template <int Components>
double total_flops(BentCube<Components> const& problem, double of_cell) {
  Mesh const& mesh = problem.space.mesh();
  return Components == 1 && problem.space.order() <= 2 && mesh.cells()[0].type == CellType::hex8
             ? of_cell * mesh.cell_count()
             : 0;
}

/// Requires `problem.result` to be the derivative of the residual along v, by central differences.
template <int Components>
void require_derivative(Queue const& queue, BentCube<Components> const& problem) {
  std::vector<double> const actual = to_host(queue, problem.result), u = to_host(queue, problem.u),
                            v = to_host(queue, problem.v);
  fem::Assembler assembler(queue, problem.space, PhysicsOf<Components>{});
  std::vector<double> expected(u.size()), moved(u.size());
  double const h = Components == 1 ? 1e-5 : 1e-3;
  for (double step : {h, -h}) {
    for (std::size_t i = 0; i < u.size(); ++i) moved[i] = u[i] + step * v[i];
    auto const shifted = to_device(queue, "trowel::bench::shifted", moved);
    assembler.residual(queue, shifted, problem.result);
    std::vector<double> const residual = to_host(queue, problem.result);
    for (std::size_t i = 0; i < u.size(); ++i) expected[i] += residual[i] / (2 * step);
  }
  require_error_within(problem.space.communicator().max(reference::relative_error(actual, expected)), 1e-8);
}

template <int Components>
void multiply(fem::CrsMatrix const& matrix, BentCube<Components> const& problem) {
  KokkosSparse::spmv("N", 1.0, matrix, problem.ghosted_v, 0.0, problem.result);
}

double matrix_bytes(fem::CrsMatrix const& matrix) {
  return 12.0 * matrix.nnz() + sizeof(fem::CrsMatrix::size_type) * matrix.numRows();
}

template <int Components>
Job checked_jacobian(Queue const& queue, BentCube<Components> const& problem, fem::CrsMatrix const& matrix,
                     std::function<void()> const& call) {
  call();
  queue.fence();
  multiply(matrix, problem);
  Kokkos::fence();
  require_derivative(queue, problem);
  return {call, problem.bytes(1) + 8.0 * matrix.nnz(), 1.0 * problem.space.global_size(),
          total_flops(problem, jacobian_flops(problem.space.order() + 1))};
}

template <class Physics, int Components = 1>
Job assemble_jacobian(Queue const& queue, Discretization const& on, std::int64_t size) {
  BentCube<Components> const problem(queue, on, size);
  fem::CrsMatrix const matrix = fem::make_matrix(queue, problem.space);
  auto const assembler =
      std::make_shared<fem::Assembler<Physics, 3, Components>>(queue, problem.space, Physics{});
  Job job = checked_jacobian(queue, problem, matrix, [=] { assembler->jacobian(queue, problem.u, matrix); });
  job.counters["of_matrix_memory"] =
      on.ranks.max(static_cast<double>(assembler->workspace_bytes()) / matrix_bytes(matrix));
  return job;
}

#ifdef TROWEL_HAS_SACADO
template <int Order>
Job sacado_jacobian(Queue const& queue, Discretization const& on, std::int64_t size) {
  BentCube<> const problem(queue, on, size);
  fem::CrsMatrix const matrix = fem::make_matrix(queue, problem.space);
  return checked_jacobian(queue, problem, matrix, sacado_assembly<Order>(queue, problem, matrix));
}
#endif

Job matrix_free_product(Queue const& queue, Discretization const& on, std::int64_t size) {
  BentCube<> const problem(queue, on, size);
  auto const assembler = std::make_shared<fem::Assembler<Diffusion, 3>>(queue, problem.space, Diffusion{});
  auto const call = [=] { assembler->jacobian_product(queue, problem.u, problem.v, problem.result); };
  call();
  require_derivative(queue, problem);
  return {call, problem.bytes(3), 1.0 * problem.space.global_size(),
          total_flops(problem, 3 * pass_flops(on.order + 1) + point_flops(on.order + 1, 1))};
}

Job assembled_product(Queue const& queue, Discretization const& on, std::int64_t size) {
  BentCube<> const problem(queue, on, size);
  fem::CrsMatrix const matrix = fem::make_matrix(queue, problem.space);
  fem::Assembler assembler(queue, problem.space, Diffusion{});
  checked_jacobian(queue, problem, matrix, [&] { assembler.jacobian(queue, problem.u, matrix); });
  return {[=] { multiply(matrix, problem); }, matrix_bytes(matrix) + 16.0 * matrix.numRows(),
          1.0 * matrix.numRows(), 2.0 * matrix.nnz()};
}

Job assemble_residual(Queue const& queue, Discretization const& on, std::int64_t size) {
  BentCube<> const problem(queue, on, size);
  auto const assembler = std::make_shared<fem::Assembler<Diffusion, 3>>(queue, problem.space, Diffusion{});
  auto const call = [=] { assembler->residual(queue, problem.u, problem.result); };
  call();
  std::vector<double> const u = to_host(queue, problem.u), residual = to_host(queue, problem.result);
  double const work = on.ranks.sum(std::inner_product(u.begin(), u.end(), residual.begin(), 0.0));
  require_error_within(std::abs(work / assembler->integral(queue, problem.u, Work{}) - 1), 1e-10);
  return {call, problem.bytes(2), 1.0 * problem.space.global_size(),
          total_flops(problem, 2 * pass_flops(on.order + 1) + point_flops(on.order + 1, 0))};
}

using Prepare = Job (*)(Queue const&, Discretization const&, std::int64_t size);

void add_alone(std::string const& name, Discretization const& on, Prepare prepare,
               std::int64_t unknowns = detail::on_gpu ? 1'000'000 : 300'000) {
  add("fem/" + name, unknowns,
      [=](Queue const& queue, std::int64_t size) { return prepare(queue, on, size); });
}

/// Spreads `size` unknowns over all ranks, or with `is_weak` gives each as many. `peak_MB` is the most memory
/// that any rank's process has held so far.
void add_on_ranks(std::string const& name, int order, std::int64_t size, bool is_weak, int calls,
                  Prepare prepare) {
  add_collective("fem/" + name + "/trowel", size, calls, [=](Queue const& queue, std::int64_t) {
    Communicator const& ranks = all_ranks();
    Job const whole = prepare(queue, {CellType::hex8, order, ranks}, is_weak ? size * ranks.size() : size);
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    Job job{whole.call, 0, whole.items, 0, whole.counters};
    job.counters["ranks"] = ranks.size();
    job.counters["peak_MB"] = ranks.max(1024e-6 * static_cast<double>(usage.ru_maxrss));
    return job;
  });
}

Registration const fem_benchmarks([] {
  Discretization const q1{CellType::hex8, 1}, q2{CellType::hex8, 2}, p1{CellType::tet4, 1},
      p2{CellType::tet4, 2};
  add_alone("jacobian_q1/trowel", q1, assemble_jacobian<Diffusion>);
  add_alone("jacobian_q1/analytic", q1, assemble_jacobian<DiffusionByHand>);
  add_alone("jacobian_q2/trowel", q2, assemble_jacobian<Diffusion>);
  add_alone("jacobian_q2/analytic", q2, assemble_jacobian<DiffusionByHand>);
#ifdef TROWEL_HAS_SACADO
  add_alone("jacobian_q1/sacado", q1, sacado_jacobian<1>);
  add_alone("jacobian_q2/sacado", q2, sacado_jacobian<2>);
#endif
  add_alone("jvp_q2/trowel", q2, matrix_free_product);
  add_alone("jvp_q2/spmv", q2, assembled_product);
  add_alone("residual_q2/trowel", q2, assemble_residual);

  constexpr int few_unknowns = 10'000;
  add_alone("jacobian_q1_small/trowel", q1, assemble_jacobian<Diffusion>, few_unknowns);
#ifdef TROWEL_HAS_SACADO
  add_alone("jacobian_q1_small/sacado", q1, sacado_jacobian<1>, few_unknowns);
#endif
  add_alone("jvp_q2_small/trowel", q2, matrix_free_product, few_unknowns);
  add_alone("jvp_q2_small/spmv", q2, assembled_product, few_unknowns);

  for (auto const& [name, on] :
       {std::pair("p1", p1), {"p2", p2}, {"q3", {CellType::hex8, 3}}, {"curved_q2", {CellType::hex27, 2}}}) {
    add_alone(std::string("jacobian_") + name + "/trowel", on, assemble_jacobian<Diffusion>);
    add_alone(std::string("residual_") + name + "/trowel", on, assemble_residual);
  }
  for (auto const& [name, on] : {std::pair("p1", p1), {"p2", p2}, {"q1", q1}})
    add_alone(std::string("solid_jacobian_") + name + "/trowel", on, assemble_jacobian<Solid, 3>);

  add_on_ranks("ranks_weak_q2", 2, 50'000, true, 4, assemble_jacobian<Diffusion>);
  add_on_ranks("ranks_jacobian_q1", 1, 1'000'000, false, 8, assemble_jacobian<Diffusion>);
  add_on_ranks("ranks_jacobian_q2", 2, 1'000'000, false, 8, assemble_jacobian<Diffusion>);
  add_on_ranks("ranks_jvp_q2", 2, 4'000'000, false, 16, matrix_free_product);
  add_on_ranks("ranks_residual_q2", 2, 4'000'000, false, 16, assemble_residual);
});
}  // namespace
}  // namespace trowel::bench
