// trowel-fem's nonlinear problem, solved by PETSc: Trowel gives the residual and the Jacobian's triplets, and
// SNES does the rest. Both number the unknowns rank by rank, so this rank's part of a Vec is a Trowel vector.
#include <common/ranks.hpp>
#include <common/report.hpp>
#include <fem/input.hpp>
#include <fem/physics.hpp>

#include <fmt/format.h>
#include <petscsnes.h>
#include <nlohmann/json.hpp>

namespace trowel::examples {
namespace {
void check(PetscErrorCode code) {
  if (code == 0) return;
  char* text = nullptr;
  PetscErrorMessage(code, nullptr, &text);
  throw Error(fmt::format("PETSc: {}", text));
}

/// Destroys its PETSc object.
template <class Handle>
struct Owned {
  Handle handle = nullptr;

  Owned() = default;
  Owned(Owned const&) = delete;
  Owned& operator=(Owned const&) = delete;
  ~Owned() { PetscObjectDestroy(reinterpret_cast<PetscObject*>(&handle)); }
};

std::vector<PetscInt> petsc_indices(Span<std::int64_t> const& indices) {
  std::vector<std::int64_t> const wide = to_host(Queue(), indices);
  return {wide.begin(), wide.end()};
}

template <int Dim>
class PetscProblem {
 public:
  PetscProblem(DistributedMesh const& mesh, int order)
      : space_(queue_, mesh, order),
        assembler_(queue_, space_, nonlinear_problem<Dim>(bounding_box(mesh), 1)) {
    if (space_.global_size() > PETSC_MAX_INT)
      throw InvalidArgument(fmt::format("{} unknowns pass PETSc's integers", space_.global_size()));
    assembler_.set_dirichlet(queue_, fem::Region::whole_boundary());
    std::size_t const count = assembler_.triplet_count();
    residual_ = allocate<double>(queue_, "trowel::fem::residual", space_.size());
    triplets_ = allocate<double>(queue_, "trowel::fem::triplets", count);
    auto const rows = allocate<std::int64_t>(queue_, "trowel::fem::rows", count),
               columns = allocate<std::int64_t>(queue_, "trowel::fem::columns", count);
    assembler_.triplet_indices(queue_, rows, columns);

    check(MatCreate(PETSC_COMM_WORLD, &jacobian_.handle));
    check(MatSetSizes(jacobian_.handle, space_.size(), space_.size(), PETSC_DETERMINE, PETSC_DETERMINE));
    check(MatSetType(jacobian_.handle, MATAIJ));
    check(MatSetPreallocationCOO(jacobian_.handle, static_cast<PetscCount>(count), petsc_indices(rows).data(),
                                 petsc_indices(columns).data()));
    check(MatCreateVecs(jacobian_.handle, &u_.handle, nullptr));
  }

  nlohmann::ordered_json solve() {
    Owned<SNES> newton;
    check(SNESCreate(PETSC_COMM_WORLD, &newton.handle));
    check(SNESSetFunction(newton.handle, nullptr, set_residual, this));
    check(SNESSetJacobian(newton.handle, jacobian_.handle, jacobian_.handle, set_jacobian, this));
    check(SNESSetFromOptions(newton.handle));
    check(VecSet(u_.handle, 0));
    check(SNESSolve(newton.handle, nullptr, u_.handle));

    SNESConvergedReason reason{};
    PetscInt steps = 0, linear_iterations = 0;
    double largest = 0;
    check(SNESGetConvergedReason(newton.handle, &reason));
    check(SNESGetIterationNumber(newton.handle, &steps));
    check(SNESGetLinearSolveIterations(newton.handle, &linear_iterations));
    check(VecMax(u_.handle, nullptr, &largest));
    return {{"unknowns", space_.global_size()},
            {"converged", reason > 0},
            {"reason", SNESConvergedReasons[reason]},
            {"newton_iterations", steps},
            {"linear_iterations", linear_iterations},
            {"max_u", largest},
            {"integral_u", assembler_.integral(queue_, on_device(u_.handle), Size{})}};
  }

 private:
  /// The copies through the host serve every build of PETSc and every back end of Trowel.
  Span<double> on_device(Vec vector) const {
    double const* values = nullptr;
    check(VecGetArrayRead(vector, &values));
    std::vector<double> const copy(values, values + space_.size());
    check(VecRestoreArrayRead(vector, &values));
    return to_device(queue_, "trowel::fem::u", copy);
  }

  static PetscErrorCode set_residual(SNES, Vec u, Vec residual, void* context) {
    auto& self = *static_cast<PetscProblem*>(context);
    self.assembler_.residual(self.queue_, self.on_device(u), self.residual_);
    std::vector<double> const computed = to_host(self.queue_, self.residual_);
    double* values = nullptr;
    check(VecGetArrayWrite(residual, &values));
    std::copy(computed.begin(), computed.end(), values);
    return VecRestoreArrayWrite(residual, &values);
  }

  static PetscErrorCode set_jacobian(SNES, Vec u, Mat, Mat jacobian, void* context) {
    auto& self = *static_cast<PetscProblem*>(context);
    self.assembler_.jacobian_triplets(self.queue_, self.on_device(u), self.triplets_);
    return MatSetValuesCOO(jacobian, to_host(self.queue_, self.triplets_).data(), INSERT_VALUES);
  }

  Queue queue_;
  fem::Space<Dim> space_;
  fem::Assembler<ConvectionDiffusion<Dim>, Dim> assembler_;
  Span<double> residual_, triplets_;
  Owned<Mat> jacobian_;
  Owned<Vec> u_;
};

/// PETSc's lifetime. It starts MPI if no launcher has.
struct PetscSession {
  explicit PetscSession(std::string const& options) {
    check(PetscOptionsInsertString(nullptr,
                                   ("-snes_rtol 1e-11 -snes_stol 1e-12 -ksp_rtol 1e-10 " + options).c_str()));
    check(PetscInitializeNoArguments());
    check(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
  }
  PetscSession(PetscSession const&) = delete;
  PetscSession& operator=(PetscSession const&) = delete;
  ~PetscSession() { PetscFinalize(); }
};
}  // namespace
}  // namespace trowel::examples

int main(int argc, char** argv) {
  using namespace trowel::examples;
  std::string mesh_path, options;
  int order = 1, levels = 0;
  CommandLine command_line("trowel-fem-petsc", "Solves trowel-fem's nonlinear problem with PETSc's SNES.");
  command_line.add("mesh", &mesh_path, "A Gmsh file; without one, the unit cube in 8 x 8 x 8 hexahedra");
  command_line.add("--order", &order, "1 or 2; up to 4 on quadrilaterals and hexahedra");
  command_line.add("--refine", &levels, "How often to cut each cell into 4 or 8");
  command_line.add("--petsc", &options, "PETSc's options, as in --petsc='-pc_type gamg -snes_monitor'");
  return run_on_ranks(command_line, argc, argv, [&](trowel::Communicator const& ranks) {
    trowel::DistributedMesh const mesh = load_mesh(ranks, mesh_path, levels);
    PetscSession const petsc(options);
    nlohmann::ordered_json const report = mesh.local().dimension() == 2
                                              ? PetscProblem<2>(mesh, order).solve()
                                              : PetscProblem<3>(mesh, order).solve();
    if (command_line.json()) {
      print_json(report);
    } else {
      for (auto const& [name, value] : report.items()) fmt::print("{:18} {}\n", name, value.dump());
    }
    if (report["converged"]) return 0;
    if (ranks.rank() == 0)
      fmt::print(stderr, "trowel-fem-petsc: SNES did not converge: {}\n",
                 report["reason"].get<std::string>());
    return 1;
  });
}
