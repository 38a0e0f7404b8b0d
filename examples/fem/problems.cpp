// Each problem has u = 0 on the whole boundary, and is scaled by the longest side of the mesh's bounding box.
#include <fem/physics.hpp>
#include <fem/solver.hpp>

namespace trowel::examples {
namespace {
template <int Dim, int Components, class Physics>
FemSolution solve_with(DistributedMesh const& mesh, FemOptions const& options, Physics const& physics,
                       Progress& progress) {
  Queue const queue;
  progress.show("numbering the unknowns");
  fem::Space<Dim, Components> const space(queue, mesh, options.order);
  fem::Assembler assembler(queue, space, physics, {options.quadrature_points});
  assembler.set_dirichlet(queue, fem::Region::whole_boundary());

  progress.show("building the matrix's graph");
  fem::CrsMatrix const matrix = fem::make_matrix(queue, space);
  bool const is_poisson = options.problem == "poisson";
  NonlinearSystem const system{[&](auto const& u, auto const& r) { assembler.residual(queue, u, r); },
                               [&](auto const& u) { assembler.jacobian(queue, u, matrix); },
                               {space, matrix, is_poisson},
                               is_poisson};
  Span<double> const ghosted("trowel::fem::u", matrix.numCols()), u(ghosted.data(), space.size());
  NewtonHistory history = solve_newton(system, u, options.max_iterations, progress);
  space.update_ghosts(queue, ghosted);
  return {mesh,
          space,
          to_host(queue, ghosted),
          std::move(history),
          space.global_size() - mesh.communicator().sum(assembler.fixed_unknowns().size()),
          mesh.communicator().sum(matrix.values.size()),
          assembler.integral(queue, u, Size{})};
}

template <int Dim>
FemSolution solve_in(DistributedMesh const& mesh, FemOptions const& options, Progress& progress) {
  BoundingBox const box = bounding_box(mesh);
  if (options.problem == "hyperelastic")
    return solve_with<Dim, Dim>(mesh, options, hyperelastic_problem<Dim>(box, options.load), progress);
  ConvectionDiffusion<Dim> const poisson{0, options.load, {}};
  return solve_with<Dim, 1>(
      mesh, options, options.problem == "poisson" ? poisson : nonlinear_problem<Dim>(box, options.load),
      progress);
}
}  // namespace

FemSolution solve_problem(DistributedMesh const& mesh, FemOptions const& options, Progress& progress) {
  return mesh.local().dimension() == 2 ? solve_in<2>(mesh, options, progress)
                                       : solve_in<3>(mesh, options, progress);
}
}  // namespace trowel::examples
