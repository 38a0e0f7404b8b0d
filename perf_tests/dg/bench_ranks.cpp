// Weak scaling, on as many ranks as mpiexec starts. Each rank holds the 8^size elements that the benchmarks
// of one rank have, and the items are its nodes. In `apart` each rank solves a problem of its own, and then
// waits for the others: that is what the machine allows without any messages.
#include <dg/peak_memory.hpp>
#include <dg/sample_tree.hpp>
#include <dg/wavy_gas.hpp>
#include <harness/harness.hpp>
#include <harness/ranks.hpp>
#include <trowel/distributed/detail/collectives.hpp>

#include <sys/resource.h>

namespace trowel::bench {
namespace {
namespace collectives = detail::distributed;

/// A call is a whole step with its CFL condition, or else one right-hand side without shock capturing.
Job time_on_ranks(Queue const& queue, std::int64_t level, bool steps, bool apart) {
  Communicator const ranks = all_ranks(), sharing = apart ? Communicator() : ranks;
  std::shared_ptr<dg::Discretization<dg::Euler<3>>> method;
  dg::State u, du;
  double const peak = dg::fixtures::peak_bytes([&] {
    method = std::make_shared<dg::Discretization<dg::Euler<3>>>(
        queue, multiple_of_uniform_tree(queue, sharing, static_cast<int>(level), sharing.size()),
        dg::Euler<3>{}, ranocha_scheme(steps));
    u = method->sample(queue, 0, WavyGas{0});
    du = method->make_state(queue, "trowel::bench::du");
    method->rhs(queue, 0, u, du);
  });
  for (double rate : method->integrals(queue, du).conserved) require_error_within(std::abs(rate), 1e-11);

  Job job{[=] {
            steps ? method->step(queue, 0, method->stable_step(queue, 0, u, 0.5), u)
                  : method->rhs(queue, 0, u, du);
            if (apart) collectives::barrier(ranks);
          },
          0, (steps ? 5.0 : 1.0) * u.extent(0) * u.extent(1)};
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  job.counters = {{"ranks", ranks.size()},
                  {"most_ghosts", ranks.max(1.0 * method->tree().ghosts().extent(0))},
                  {"most_view_MB", ranks.max(peak * 1e-6)},
                  {"most_resident_MB", ranks.max(usage.ru_maxrss * 1024e-6)}};
  return job;
}

Registration const rank_benchmarks([] {
  int const level = detail::on_gpu ? 6 : 5;
  for (bool const steps : {false, true}) {
    for (bool const apart : {false, true}) {
      add_collective(std::string(steps ? "dg/weak_step/" : "dg/weak_rhs/") + (apart ? "apart" : "trowel"),
                     level, steps ? 2 : 6, [=](Queue const& queue, std::int64_t size) {
                       return time_on_ranks(queue, size, steps, apart);
                     });
    }
  }
});
}  // namespace
}  // namespace trowel::bench
