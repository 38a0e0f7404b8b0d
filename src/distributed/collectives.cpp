#include <distributed/transport.hpp>

namespace trowel {
namespace detail::distributed {
Mail deliver_words(Communicator const& ranks, Mail mail) {
  return make_transport(ranks)->deliver(std::move(mail));
}

void all_or_none(Communicator const& ranks, std::string const& place, std::function<void()> const& work) {
  if (ranks.size() == 1) return work();
  throw_failure(first_text(ranks, failure_of(place, ranks.rank(), work)));
}

std::string failure_of(std::string const& place, int rank, std::function<void()> const& work) {
  auto const cause_of = [prefix = place + ": "](std::string const& text) {
    return text.substr(text.compare(0, prefix.size(), prefix) == 0 ? prefix.size() : 0);
  };
  std::string failure;
  try {
    work();
    return {};
  } catch (InvalidArgument const& error) {
    failure = 'A' + cause_of(error.what());
  } catch (OutOfMemory const& error) {
    failure = 'M' + std::to_string(error.bytes_wanted());
  } catch (std::bad_alloc const&) {
    failure = "B";
  } catch (std::exception const& error) {
    failure = 'E' + cause_of(error.what());
  }
  return place + " on rank " + std::to_string(rank) + '\n' + failure;
}

void throw_failure(std::string const& failure) {
  if (failure.empty()) return;
  std::size_t const kind = failure.find('\n') + 1;
  std::string const place = failure.substr(0, kind - 1), cause = failure.substr(kind + 1);
  if (failure[kind] == 'M') throw OutOfMemory(place, std::stoull(cause));
  if (failure[kind] == 'B') throw std::bad_alloc();
  if (failure[kind] == 'A') throw InvalidArgument(place + ": " + cause);
  throw Error(place + ": " + cause);
}
}  // namespace detail::distributed

namespace collective = detail::distributed;
double Communicator::sum_of(double value) const { return collective::sum(*this, value); }
double Communicator::min_of(double value) const { return collective::min(*this, value); }
double Communicator::max_of(double value) const { return collective::max(*this, value); }
std::int64_t Communicator::sum_of(std::int64_t value) const { return collective::sum(*this, value); }
std::int64_t Communicator::min_of(std::int64_t value) const { return collective::min(*this, value); }
std::int64_t Communicator::max_of(std::int64_t value) const { return collective::max(*this, value); }
std::vector<double> Communicator::sum(std::vector<double> values) const {
  return collective::sum(*this, std::move(values));
}
}  // namespace trowel
