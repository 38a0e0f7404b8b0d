// Runs the transfers of one plan: packs, posts the messages, and unpacks.
#pragma once
#include <distributed/message_buffer.hpp>
#include <trowel/distributed/distributed_scatter.hpp>

#include <deque>
#include <optional>

namespace trowel::detail::distributed {
class Engine : public std::enable_shared_from_this<Engine> {
 public:
  /// Collective.
  Engine(Queue const& queue, Communicator const& communicator, SetDescription const& from,
         SetDescription const& to);

  /// Gets the buffers for such a transfer now. Not collective.
  void reserve(Queue const& queue, scatter::Direction direction, scatter::TransferList arrays);
  /// `call` names the user's call in errors.
  PendingScatter begin(Queue const& queue, char const* call, scatter::Direction direction,
                       scatter::TransferList arrays, scatter::Method const& method);
  void end(int index);

  Exchange const& forward() const { return exchanges_[0]; }
  std::size_t index_bytes() const;

 private:
  /// The resources of one transfer, which the next reuses once it has ended.
  struct Flight {
    explicit Flight(Transport& transport)
        : buffer(on_gpu && !transport.takes_device_memory()), mailbox(transport.make_mailbox()) {}

    MessageBuffer buffer;
    std::unique_ptr<Mailbox> mailbox;
    std::optional<Queue> queue;  ///< while it is under way
    scatter::Method method{Combine::insert};
    bool receives_directly = false;
  };

  int idle_flight();
  void post_messages(Flight& flight, Exchange const& exchange, scatter::TransferList arrays) const;

  std::unique_ptr<Transport> transport_;
  std::vector<Exchange> exchanges_;  ///< by direction
  std::deque<Flight> flights_;
};
}  // namespace trowel::detail::distributed
