// Every rank of a test knows the whole problem, and checks its own part of the result.
#pragma once
#include <scatter/cases.hpp>
#include <support/ranks.hpp>
#include <trowel/distributed.hpp>

namespace trowel::test {
struct OnRanks : testing::Test {
  Queue queue;
  Communicator comm = all_ranks();
  int rank = comm.rank(), size = comm.size();
  int next = (rank + 1) % size, previous = (rank + size - 1) % size;

  /// Each rank takes the next rank's one entry.
  DistributedScatter ring() const {
    return {queue, comm, DistributedSet::global(1, List{next}), IndexSet(1)};
  }
};
}  // namespace trowel::test
