#pragma once
#include <dg/case.hpp>
#include <trowel/distributed/communicator.hpp>

namespace trowel::dg_program {
struct Options {
  std::string output, checkpoint, restart;
  int checkpoint_interval = 0;  ///< in steps; 0 for the end alone
  int stop_after = -1;          ///< steps of this invocation; negative for no limit
};

struct Result {
  std::int64_t elements, mortars, steps;
  double time;
  bool is_finished;                      ///< and not only stopped by Options::stop_after
  double seconds, nanoseconds_per_node;  ///< of the time loop, and of one right-hand side in it
  std::vector<double> l2, linf;
  /// The integrals of the variables and then of the entropy, where this invocation began and where it ended.
  std::vector<double> initial_integrals, integrals;
};

/// Collective; all ranks get the same result, but for its times.
Result run(Communicator const& ranks, Case const& problem, Options const& options);
}  // namespace trowel::dg_program
