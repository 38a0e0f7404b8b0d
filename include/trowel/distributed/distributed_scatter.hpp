#pragma once
#include <trowel/distributed/communicator.hpp>
#include <trowel/distributed/distributed_set.hpp>
#include <trowel/scatter/scatter_plan.hpp>

#include <memory>

namespace trowel {
namespace detail::distributed {
class Engine;
}

/// A transfer under way. It shares the plan's resources and the destinations.
class PendingScatter {
 public:
  PendingScatter() = default;
  PendingScatter(PendingScatter&&) noexcept = default;
  /// Ends the transfer that this handle held.
  PendingScatter& operator=(PendingScatter&& other) noexcept;
  /// Ends the transfer. An error then ends the program.
  ~PendingScatter();

  /// Waits for the messages, and enqueues the writing of their values on the queue of `begin`. A second call
  /// does nothing. \throws Error if MPI fails, or if a neighbour sent arrays of another size.
  void end();

 private:
  friend class detail::distributed::Engine;
  std::shared_ptr<detail::distributed::Engine> engine_;
  int flight_ = 0;
};

/// A `ScatterPlan` across ranks. Each rank lists pairs, of which it need own neither end. The result is that
/// of a `ScatterPlan` with the pairs of rank 0, then of rank 1, and so on, bit for bit.
///
/// All ranks make the plan, and begin its transfers, in the same order and with the same value types. They
/// may end transfers in any order. A plan serves one queue and one thread at a time.
class DistributedScatter {
 public:
  /// Collective. Waits for `queue`, allocates, and duplicates the communicator.
  /// \throws InvalidArgument on every rank if any rank's sets differ in length or name an entry that does not
  /// exist.
  DistributedScatter(Queue const& queue, Communicator const& communicator, DistributedSet const& from,
                     DistributedSet const& to);

  DistributedScatter(DistributedScatter&&) noexcept = default;
  DistributedScatter& operator=(DistributedScatter&&) noexcept = default;

  /// For arrays of `owned` entries followed by a copy of each entry that the global indices `ghosts` name.
  /// `forward(queue, x, x)` updates the copies, and `reverse(queue, x, x, Combine::add)` adds them to their
  /// owners.
  template <class Indices = std::vector<std::int64_t>>
  static DistributedScatter for_ghosts(Queue const& queue, Communicator const& communicator,
                                       std::size_t owned, Indices ghosts) {
    return with_ghosts(queue, communicator, owned, IndexSet(0, std::move(ghosts)));
  }

  /// From each rank's `owned` entries to all entries in global order, on every rank.
  static DistributedScatter to_all(Queue const& queue, Communicator const& communicator, std::size_t owned);

  /// Likewise on rank 0. The other ranks' destinations have no entries.
  static DistributedScatter to_zero(Queue const& queue, Communicator const& communicator, std::size_t owned);

  /// Starts a forward transfer, with the arrays and operations of `ScatterPlan::forward`.
  ///
  /// It waits for `queue` to pack what it sends, so later work on `queue` may change the source. Until the
  /// handle has ended, the entries that the plan writes must not be used. It allocates only if more
  /// transfers or more bytes are in flight than ever before.
  /// \throws InvalidArgument on this rank alone, and before it sends anything, if an array does not fit.
  template <class Source, class Destination, class Operation = Combine,
            class = typename Destination::memory_space>
  PendingScatter begin(Queue const& queue, Source const& source, Destination const& destination,
                       Operation const& combine = Combine::insert) {
    return start(queue, Call::begin, source, destination, combine);
  }
  template <class Source, class Destination, class Operation = Combine,
            class = typename Destination::memory_space>
  PendingScatter begin_reverse(Queue const& queue, Source const& source, Destination const& destination,
                               Operation const& combine = Combine::insert) {
    return start(queue, Call::begin_reverse, source, destination, combine);
  }

  /// Several arrays, in one message to each neighbour: `plan.begin(queue, {{a, b}, {c, d}})`.
  PendingScatter begin(Queue const& queue, std::vector<Transfer> const& arrays,
                       Combine combine = Combine::insert) {
    return start(queue, Call::begin, {arrays.data(), arrays.size()}, {combine});
  }
  PendingScatter begin_reverse(Queue const& queue, std::vector<Transfer> const& arrays,
                               Combine combine = Combine::insert) {
    return start(queue, Call::begin_reverse, {arrays.data(), arrays.size()}, {combine});
  }

  /// A transfer from its beginning to its end.
  template <class Source, class Destination, class Operation = Combine,
            class = typename Destination::memory_space>
  void forward(Queue const& queue, Source const& source, Destination const& destination,
               Operation const& combine = Combine::insert) {
    start(queue, Call::forward, source, destination, combine).end();
  }
  template <class Source, class Destination, class Operation = Combine,
            class = typename Destination::memory_space>
  void reverse(Queue const& queue, Source const& source, Destination const& destination,
               Operation const& combine = Combine::insert) {
    start(queue, Call::reverse, source, destination, combine).end();
  }
  void forward(Queue const& queue, std::vector<Transfer> const& arrays, Combine combine = Combine::insert) {
    start(queue, Call::forward, {arrays.data(), arrays.size()}, {combine}).end();
  }
  void reverse(Queue const& queue, std::vector<Transfer> const& arrays, Combine combine = Combine::insert) {
    start(queue, Call::reverse, {arrays.data(), arrays.size()}, {combine}).end();
  }

  /// The lengths of this rank's arrays.
  std::size_t from_extent() const;
  std::size_t to_extent() const;

  /// The device memory that holds this rank's indices, for both directions. Buffers are not counted.
  std::size_t index_bytes() const;

 private:
  friend class DistributedFetchAndAdd;
  enum class Call { begin, begin_reverse, forward, reverse };

  static DistributedScatter with_ghosts(Queue const& queue, Communicator const& communicator,
                                        std::size_t owned, IndexSet const& ghosts);
  detail::distributed::Engine& engine() const;
  PendingScatter start(Queue const& queue, Call call, detail::scatter::TransferList arrays,
                       detail::scatter::Method const& method);
  template <class Source, class Destination, class Operation>
  PendingScatter start(Queue const& queue, Call call, Source const& source, Destination const& destination,
                       Operation const& combine) {
    auto const single = detail::scatter::single_call(source, destination, combine);
    return start(queue, call, single.arrays(), single.method);
  }

  std::shared_ptr<detail::distributed::Engine> engine_;
};
}  // namespace trowel
