// Sacado's kernels come first: they set the macros that configure it.
#include <advection_hierarchical_dfad_kernels.hpp>

#include "sacado_problem.hpp"

#include <memory>

namespace trowel::bench::sacado {
namespace {
using DFad = Sacado::Fad::DFad<double>;
using Contiguous = Kokkos::LayoutContiguous<ExecutionSpace::array_layout>;

/// Where the team kernel's temporaries live, sized as Sacado's benchmark does: two for each warp or CPU
/// thread.
struct TemporaryPool {
  explicit TemporaryPool(int derivatives) {
    std::size_t const bytes = derivatives * sizeof(double);
    std::size_t const temporaries = 2 * ExecutionSpace::concurrency() / (detail::on_gpu ? 32 : 1);
    Sacado::createGlobalMemoryPool(ExecutionSpace(), temporaries * bytes * 6 / 5, bytes, bytes,
                                   std::max<std::size_t>(temporaries / 100, 1) * bytes);
  }
  TemporaryPool(TemporaryPool const&) = delete;
  TemporaryPool& operator=(TemporaryPool const&) = delete;
  ~TemporaryPool() { Sacado::destroyGlobalMemoryPool(ExecutionSpace()); }
};
}  // namespace

AdvectionProblem team(Queue const& /*queue*/, int cells, int derivatives) {
  auto const pool = std::make_shared<TemporaryPool>(derivatives);
  return make_problem<DFad, Contiguous>(
      cells, derivatives, [pool](auto const&... views) { run_dfad_hierarchical_team(views...); });
}

AdvectionProblem team_scratch(Queue const& /*queue*/, int cells, int derivatives) {
  return make_problem<DFad, Contiguous>(
      cells, derivatives, [](auto const&... views) { run_dfad_hierarchical_team_scratch(views...); });
}
}  // namespace trowel::bench::sacado
