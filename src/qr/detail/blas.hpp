#pragma once
#include <qr/detail/tasks.hpp>

namespace trowel::detail::qr {
/// Whether Kokkos Kernels has a vendor's BLAS for this back end.
bool has_blas();

/// C += Z (Vᵀ C) with a group's reflections. A GPU runs them on Kokkos's default instance, a CPU on the
/// calling thread.
void update_by_blas(UpdateTask const& task);

/// While one lives, OpenBLAS starts no threads of its own. They would fight with those that call it.
class SingleThreadedBlas {
 public:
  SingleThreadedBlas();
  SingleThreadedBlas(SingleThreadedBlas const&) = delete;
  SingleThreadedBlas& operator=(SingleThreadedBlas const&) = delete;
  ~SingleThreadedBlas();
};
}  // namespace trowel::detail::qr
