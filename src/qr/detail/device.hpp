// All that the factorization asks of Kokkos, behind a header that does not include it.
#pragma once
#include <qr/detail/arena.hpp>
#include <qr/detail/tasks.hpp>

namespace trowel {
class Queue;
}

namespace trowel::detail::qr {
Machine machine_of(Queue const& queue);

/// Memory of the queue's own. \throws OutOfMemory
std::shared_ptr<void> allocate_on_device(std::size_t bytes);

/// Host memory that kernels can read and write. \throws OutOfMemory
std::shared_ptr<void> allocate_on_host(std::size_t bytes);

/// Lets the system reclaim a CPU's block until it is written again.
void give_pages_back(Block block);

/// Calls `work(i)` for each i in [0, count), on whichever host thread is free.
void for_each_on_host(int count, std::function<void(int)> const& work);

/// Runs tasks on a queue, and moves results to the host on a second one.
class Device {
 public:
  explicit Device(Queue const& queue);
  /// Waits for all work.
  ~Device();

  /// The values where kernels can read them while the Device lives. They must live as long.
  template <class T>
  T const* share(std::vector<T> const& values) {
    return static_cast<T const*>(share_bytes(values.data(), values.size() * sizeof(T)));
  }

  /// Returns once `round.live_columns` is known; the updates may still run.
  void run(Round& round);

  /// Returns a ticket for the part that goes to the host.
  int ship(Shipment& shipment);
  bool has_arrived(int ticket);
  void wait_for(int ticket);

 private:
  void const* share_bytes(void const* values, std::size_t bytes);

  struct State;
  std::unique_ptr<State> state_;
};
}  // namespace trowel::detail::qr
