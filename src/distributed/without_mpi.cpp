#include <distributed/transport.hpp>

namespace trowel {
Communicator Communicator::world() { return {}; }

std::unique_ptr<detail::distributed::Transport> detail::distributed::make_transport(
    Communicator const& communicator) {
  return std::make_unique<Transport>(communicator);
}
}  // namespace trowel
