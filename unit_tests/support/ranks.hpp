#pragma once
#include <trowel/distributed/communicator.hpp>

namespace trowel::test {
/// All ranks if mpiexec started the program, else this process alone.
Communicator const& all_ranks();
}  // namespace trowel::test
