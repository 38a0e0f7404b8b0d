// All that the module asks of MPI.
#pragma once
#include <trowel/core/error.hpp>
#include <trowel/distributed/detail/collectives.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace trowel::detail::distributed {
/// What `work` throws, as text that can travel; empty if it throws nothing.
std::string failure_of(std::string const& place, int rank, std::function<void()> const& work);
/// Throws the error that `failure` describes, if any.
void throw_failure(std::string const& failure);

struct Message {
  int rank;
  char* data;
  std::int64_t records, record_bytes;
};

/// The messages of one transfer.
class Mailbox {
 public:
  virtual ~Mailbox() = default;
  virtual void receive(Message const& message) = 0;
  virtual void send(Message const& message) = 0;
  /// Completes every message, also if it then throws because one failed or had another size.
  virtual void wait() = 0;
};

/// A private channel among the ranks of a communicator. This base class is a single rank.
class Transport {
 public:
  explicit Transport(Communicator const& communicator)
      : rank_(communicator.rank()), size_(communicator.size()) {}
  virtual ~Transport() = default;

  int rank() const { return rank_; }
  int size() const { return size_; }

  // These four are collective.
  virtual std::int64_t sum(std::int64_t value) { return value; }
  virtual std::int64_t sum_before(std::int64_t /*value*/) { return 0; }
  /// The text of the lowest rank that has one.
  virtual std::string first_text(std::string text) { return text; }
  /// Delivers mail to ranks that do not know who writes to them.
  virtual Mail deliver(Mail mail) { return mail; }

  /// Null for a single rank, which has no messages.
  virtual std::unique_ptr<Mailbox> make_mailbox() { return nullptr; }
  virtual bool takes_device_memory() const { return false; }

  /// Collective. Runs `work`, which does not communicate, and throws on all ranks if it throws on any.
  void all_or_none(std::function<void()> const& work) {
    throw_failure(first_text(failure_of("trowel::DistributedScatter", rank_, work)));
  }

 private:
  int rank_, size_;
};

/// Collective.
std::unique_ptr<Transport> make_transport(Communicator const& communicator);
}  // namespace trowel::detail::distributed
