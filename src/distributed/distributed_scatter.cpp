#include <distributed/engine.hpp>

namespace trowel {
namespace {
DistributedScatter gather_owned(Queue const& queue, Communicator const& communicator, std::size_t owned,
                                bool is_wanted_here) {
  std::int64_t const total = total_owned(*detail::distributed::make_transport(communicator), owned);
  std::int64_t const wanted = is_wanted_here ? total : 0;
  return {queue, communicator, DistributedSet::global(owned, Stride(0, 1, wanted)), IndexSet(wanted)};
}
}  // namespace

PendingScatter& PendingScatter::operator=(PendingScatter&& other) noexcept {
  PendingScatter taken(std::move(other));
  std::swap(engine_, taken.engine_);
  std::swap(flight_, taken.flight_);
  return *this;
}

PendingScatter::~PendingScatter() { end(); }

void PendingScatter::end() {
  if (auto const engine = std::exchange(engine_, nullptr)) engine->end(flight_);
}

DistributedScatter::DistributedScatter(Queue const& queue, Communicator const& communicator,
                                       DistributedSet const& from, DistributedSet const& to)
    : engine_(std::make_shared<detail::distributed::Engine>(queue, communicator, from.description(),
                                                            to.description())) {}

DistributedScatter DistributedScatter::with_ghosts(Queue const& queue, Communicator const& communicator,
                                                   std::size_t owned, IndexSet const& ghosts) {
  std::size_t const extent = owned + ghosts.size();
  IndexSet const copies(extent, Stride(static_cast<std::int64_t>(owned), 1, ghosts.size()));
  using detail::distributed::SetDescription;
  return {queue, communicator, DistributedSet(SetDescription{extent, owned, ghosts, true}),
          DistributedSet(SetDescription{extent, owned, copies})};
}

DistributedScatter DistributedScatter::to_all(Queue const& queue, Communicator const& communicator,
                                              std::size_t owned) {
  return gather_owned(queue, communicator, owned, true);
}

DistributedScatter DistributedScatter::to_zero(Queue const& queue, Communicator const& communicator,
                                               std::size_t owned) {
  return gather_owned(queue, communicator, owned, communicator.rank() == 0);
}

detail::distributed::Engine& DistributedScatter::engine() const {
  if (!engine_) throw InvalidArgument("trowel::DistributedScatter: the plan has been moved from");
  return *engine_;
}

std::size_t DistributedScatter::from_extent() const { return engine().forward().source_extent; }
std::size_t DistributedScatter::to_extent() const { return engine().forward().destination_extent; }
std::size_t DistributedScatter::index_bytes() const { return engine().index_bytes(); }

PendingScatter DistributedScatter::start(Queue const& queue, Call call, detail::scatter::TransferList arrays,
                                         detail::scatter::Method const& method) {
  using detail::scatter::Direction;
  constexpr char const* names[] = {"DistributedScatter::begin", "DistributedScatter::begin_reverse",
                                   "DistributedScatter::forward", "DistributedScatter::reverse"};
  bool const is_forward = call == Call::begin || call == Call::forward;
  return engine().begin(queue, names[static_cast<int>(call)],
                        is_forward ? Direction::forward : Direction::reverse, arrays, method);
}
}  // namespace trowel
