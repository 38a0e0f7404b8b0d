// Each problem has u = 0 on the whole boundary, and is scaled by the longest side of the mesh's bounding box.
#include <fem/physics.hpp>
#include <fem/solver.hpp>

namespace trowel::examples {
namespace {
template <int Dim, int Components, class Physics>
FemSolution solve_with(Mesh const& mesh, FemOptions const& options, Physics const& physics,
                       Progress& progress) {
  Queue const queue;
  progress.show("numbering the unknowns");
  fem::Space<Dim, Components> const space(queue, mesh, options.order);
  fem::Assembler assembler(queue, space, physics, {options.quadrature_points});
  assembler.set_dirichlet(queue, fem::Region::whole_boundary());

  progress.show("building the matrix's graph");
  fem::CrsMatrix const matrix = fem::make_matrix(queue, space);
  NonlinearSystem const system{[&](auto const& u, auto const& r) { assembler.residual(queue, u, r); },
                               [&](auto const& u) { assembler.jacobian(queue, u, matrix); }, matrix,
                               options.problem == "poisson"};
  Span<double> const u("u", space.size());
  NewtonHistory history = solve_newton(system, u, options.max_iterations, progress);
  return {space,
          to_host(queue, u),
          std::move(history),
          space.size() - assembler.fixed_unknowns().size(),
          matrix.values.size(),
          assembler.integral(queue, u, Size{})};
}

template <int Dim>
FemSolution solve_in(Mesh const& mesh, FemOptions const& options, Progress& progress) {
  auto const [lower, upper] = bounding_box(mesh);
  double const length = std::max({upper[0] - lower[0], upper[1] - lower[1], upper[2] - lower[2]});
  fem::Vector<double, Dim> centre, wind;
  for (int d = 0; d < Dim; ++d) {
    centre[d] = (lower[d] + upper[d]) / 2;
    wind[d] = 1 / (length * (1 << d));
  }
  double const load = options.load;
  if (options.problem == "hyperelastic") {
    NeoHookean<Dim> const solid{1, 2, 2 * load / length, 20 * load / (length * length), centre};
    return solve_with<Dim, Dim>(mesh, options, solid, progress);
  }
  using Scalar = ConvectionDiffusion<Dim>;
  return solve_with<Dim, 1>(
      mesh, options,
      options.problem == "poisson" ? Scalar{0, load, {}} : Scalar{1, 20 * load / (length * length), wind},
      progress);
}
}  // namespace

FemSolution solve_problem(Mesh const& mesh, FemOptions const& options, Progress& progress) {
  return mesh.dimension() == 2 ? solve_in<2>(mesh, options, progress) : solve_in<3>(mesh, options, progress);
}
}  // namespace trowel::examples
