#include <distributed/transport.hpp>

namespace trowel {
Communicator Communicator::world() { return {}; }

namespace detail::distributed {
void all_reduce(Communicator const&, Reduction, double*, std::size_t) {}
void all_reduce(Communicator const&, Reduction, std::int64_t*, std::size_t) {}
void all_gather_bytes(Communicator const&, void const* mine, void* all, int bytes_each) {
  std::memcpy(all, mine, bytes_each);
}
std::int64_t sum_before(Communicator const&, std::int64_t) { return 0; }
std::string first_text(Communicator const&, std::string text) { return text; }

std::unique_ptr<Transport> make_transport(Communicator const& communicator) {
  return std::make_unique<Transport>(communicator);
}
}  // namespace detail::distributed
}  // namespace trowel
