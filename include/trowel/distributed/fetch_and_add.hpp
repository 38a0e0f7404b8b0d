#pragma once
#include <trowel/distributed/distributed_scatter.hpp>

namespace trowel {
/// `ScatterPlan::fetch_and_add` across ranks, with the pairs in the order of a `DistributedScatter`.
class DistributedFetchAndAdd {
 public:
  /// Collective, and throws as the constructor of `DistributedScatter` does.
  DistributedFetchAndAdd(Queue const& queue, Communicator const& communicator, DistributedSet const& from,
                         DistributedSet const& to);

  DistributedFetchAndAdd(DistributedFetchAndAdd&&) noexcept;
  DistributedFetchAndAdd& operator=(DistributedFetchAndAdd&&) noexcept;
  ~DistributedFetchAndAdd();

  /// Collective; waits for two rounds of messages. `fetched` has an entry for each pair that this rank
  /// listed.
  /// \throws InvalidArgument on this rank alone, and before it sends anything, if an array does not fit.
  template <class Source, class Destination, class Fetched>
  void run(Queue const& queue, Source const& source, Destination const& destination, Fetched const& fetched) {
    fetch(queue, Transfer(source, destination), Transfer(source, fetched).arrays().destination);
  }

 private:
  struct Plans;
  void fetch(Queue const& queue, Transfer const& transfer, detail::scatter::Array const& fetched);

  std::unique_ptr<Plans> plans_;
};
}  // namespace trowel
