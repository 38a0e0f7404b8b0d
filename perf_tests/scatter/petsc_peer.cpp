#include <scatter/petsc_peer.hpp>

#include <petscvec.h>
#include <Kokkos_Core.hpp>

#include <memory>
#include <stdexcept>
#include <string>

namespace trowel::bench {
namespace {
void check_petsc(PetscErrorCode code) {
  if (code != 0) throw std::runtime_error("PETSc failed with the code " + std::to_string(code));
}

void start_petsc() {
  if (PetscInitializeCalled) return;
  check_petsc(PetscInitializeNoArguments());
  // Kokkos ends after the last job, and before MPI does.
  Kokkos::push_finalize_hook([] { static_cast<void>(PetscFinalize()); });
}

IS index_set_of(PetscSide const& side) {
  IS set = nullptr;
  if (!side.list) {
    check_petsc(ISCreateStride(PETSC_COMM_SELF, side.count, 0, side.step, &set));
  } else if (side.block > 1) {
    check_petsc(ISCreateBlock(PETSC_COMM_SELF, side.block, side.count, side.list, PETSC_USE_POINTER, &set));
  } else {
    check_petsc(ISCreateGeneral(PETSC_COMM_SELF, side.count, side.list, PETSC_USE_POINTER, &set));
  }
  return set;
}

struct PetscObjects {
  VecScatter scatter = nullptr;
  std::vector<Vec> owned;
  std::vector<std::pair<Vec, Vec>> arrays;

  ~PetscObjects() {
    static_cast<void>(VecScatterDestroy(&scatter));
    for (Vec& vector : owned) static_cast<void>(VecDestroy(&vector));
  }

  Vec wrap(double* values, PetscSide const& side, bool across_ranks) {
    Vec* const vector = &owned.emplace_back();
    check_petsc(
        across_ranks
            ? VecCreateMPIWithArray(PETSC_COMM_WORLD, side.block, side.extent, PETSC_DECIDE, values, vector)
            : VecCreateSeqWithArray(PETSC_COMM_SELF, side.block, side.extent, values, vector));
    return *vector;
  }
};
}  // namespace

std::function<void()> petsc_scatter(PetscSide const& from, PetscSide const& to,
                                    std::vector<std::pair<double*, double*>> const& arrays, bool adds,
                                    bool across_ranks) {
  start_petsc();
  auto const objects = std::make_shared<PetscObjects>();
  for (auto const& [source, destination] : arrays) {
    Vec const x = objects->wrap(source, from, across_ranks);
    objects->arrays.emplace_back(x, source == destination ? x : objects->wrap(destination, to, across_ranks));
  }
  IS from_set = index_set_of(from), to_set = index_set_of(to);
  check_petsc(VecScatterCreate(objects->arrays[0].first, from_set, objects->arrays[0].second, to_set,
                               &objects->scatter));
  check_petsc(ISDestroy(&from_set));
  check_petsc(ISDestroy(&to_set));

  return [objects, mode = adds ? ADD_VALUES : INSERT_VALUES] {
    for (auto const& [x, y] : objects->arrays) {
      check_petsc(VecScatterBegin(objects->scatter, x, y, mode, SCATTER_FORWARD));
      check_petsc(VecScatterEnd(objects->scatter, x, y, mode, SCATTER_FORWARD));
    }
  };
}
}  // namespace trowel::bench
