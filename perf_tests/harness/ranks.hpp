#pragma once
#include <trowel/distributed/communicator.hpp>

namespace trowel::bench {
/// All ranks if mpiexec started the program, else this process alone. Only rank 0 reports.
Communicator const& all_ranks();
}  // namespace trowel::bench
