// Runs the transfers of one plan: packs, posts the messages, and unpacks.
#pragma once
#include <distributed/exchange.hpp>
#include <trowel/distributed/distributed_scatter.hpp>

#include <deque>
#include <optional>

namespace trowel::detail::distributed {
class Engine : public std::enable_shared_from_this<Engine> {
 public:
  /// Collective.
  Engine(Queue const& queue, Communicator const& communicator, SetDescription const& from,
         SetDescription const& to);
  ~Engine();

  PendingScatter begin(Queue const& queue, scatter::Direction direction, scatter::TransferList arrays,
                       scatter::Method const& method);
  void end(int index);

  Exchange const& forward() const { return exchanges_[0]; }

 private:
  /// The resources of one transfer, which the next reuses once it has ended.
  struct Flight {
    std::optional<Queue> queue;  ///< while it is under way
    Exchange* exchange = nullptr;
    scatter::Method method{Combine::insert};
    bool receives_directly = false;

    /// A slot is a record with the values of all arrays, so that a message is one stretch of the buffer.
    std::int64_t record_bytes = 0;
    std::vector<Transfer> into_buffer, out_of_buffer;
    Span<char> buffer;
    Kokkos::View<char*, PinnedSpace> staging;  ///< the buffer's image, where MPI cannot reach the device
    Event unpacked;
    std::unique_ptr<Mailbox> mailbox;
  };

  int idle_flight();
  void lay_out(Queue const& queue, Flight& flight, scatter::TransferList arrays) const;
  void post_receives(Flight& flight, scatter::TransferList arrays) const;
  void send(Flight& flight) const;

  /// Where MPI finds a slot.
  char* slot_for_mpi(Flight const& flight, std::int64_t slot) const;

  std::unique_ptr<Transport> transport_;
  bool is_staged_;
  std::vector<Exchange> exchanges_;  ///< by direction
  std::deque<Flight> flights_;
};
}  // namespace trowel::detail::distributed
