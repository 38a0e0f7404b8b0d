// All that the module asks of MPI.
#pragma once
#include <trowel/core/error.hpp>
#include <trowel/distributed/communicator.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace trowel::detail::distributed {
/// Words by the rank that they go to, or came from.
using Mail = std::map<int, std::vector<std::int64_t>>;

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
  template <class Work>
  void all_or_none(Work const& work) {
    std::string failure;
    try {
      work();
    } catch (InvalidArgument const& error) {
      failure = 'A' + std::string(error.what());
    } catch (OutOfMemory const& error) {
      failure = 'M' + std::to_string(error.bytes_wanted());
    } catch (std::exception const& error) {
      failure = 'E' + std::string(error.what());
    }
    if (!failure.empty())
      failure = "trowel::DistributedScatter on rank " + std::to_string(rank_) + '\n' + failure;
    failure = first_text(failure);
    if (failure.empty()) return;
    std::size_t const kind = failure.find('\n') + 1;
    std::string const place = failure.substr(0, kind - 1), cause = failure.substr(kind + 1);
    if (failure[kind] == 'M') throw OutOfMemory(place, std::stoull(cause));
    if (failure[kind] == 'A') throw InvalidArgument(place + ": " + cause);
    throw Error(place + ": " + cause);
  }

 private:
  int rank_, size_;
};

/// Collective.
std::unique_ptr<Transport> make_transport(Communicator const& communicator);
}  // namespace trowel::detail::distributed
