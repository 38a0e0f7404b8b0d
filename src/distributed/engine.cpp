#include <distributed/engine.hpp>
#include <scatter/checks.hpp>
#include <scatter/state.hpp>

#include <algorithm>

namespace trowel::detail::distributed {
namespace {
/// Whether MPI may write into the destination: it is laid out as the messages are, and nothing still reads
/// it.
bool fits_messages(Exchange const& exchange, scatter::TransferList arrays, Combine combine) {
  if (on_gpu || !exchange.can_receive_directly || arrays.count != 1 || combine != Combine::insert)
    return false;
  scatter::ArrayPair const& pair = arrays.first->arrays();
  scatter::ArrayLayout const& layout = pair.destination.layout;
  if (layout.stride != entry_bytes(pair) ||
      (pair.source.columns > 1 && layout.column_stride != pair.type.bytes()))
    return false;
  IndexWindow const written = exchange.unpacked.plan.to_window();
  auto const would_be_overwritten = [&](IndexWindow read) {
    scatter::Flow const flow = scatter::flow_of(pair, read, written);
    return read.span > 0 && written.span > 0 && share_memory(flow.read(read), flow.written(written));
  };
  return !would_be_overwritten(exchange.packed.plan.from_window()) &&
         !would_be_overwritten(exchange.local.from_window());
}
}  // namespace

Engine::Engine(Queue const& queue, Communicator const& communicator, SetDescription const& from,
               SetDescription const& to)
    : transport_(make_transport(communicator)) {
  Region const region("trowel::distributed::plan");
  std::vector<RoutedPair> pairs = route_pairs(queue, *transport_, from, to);
  transport_->all_or_none([&] {
    exchanges_.push_back(make_exchange(queue, transport_->rank(), pairs, from.extent, to.extent));
    for (RoutedPair& pair : pairs) std::swap(pair.from, pair.to);
    exchanges_.push_back(make_exchange(queue, transport_->rank(), pairs, to.extent, from.extent));
  });
}

std::size_t Engine::index_bytes() const {
  std::size_t bytes = 0;
  for (Exchange const& exchange : exchanges_)
    bytes += exchange.packed.plan.index_bytes() + exchange.unpacked.plan.index_bytes() +
             exchange.local.index_bytes();
  return bytes;
}

int Engine::idle_flight() {
  auto const idle =
      std::find_if(flights_.begin(), flights_.end(), [](Flight const& flight) { return !flight.queue; });
  auto const index = static_cast<int>(idle - flights_.begin());
  if (idle == flights_.end()) flights_.emplace_back(*transport_);
  return index;
}

void Engine::post_messages(Flight& flight, Exchange const& exchange, scatter::TransferList arrays) const {
  for (Parcel const& parcel : exchange.unpacked.parcels) {
    if (parcel.rank == transport_->rank()) continue;
    Message message = flight.buffer.message(parcel);
    if (flight.receives_directly)
      message.data =
          arrays.first->arrays().destination.layout.data + parcel.first_target * message.record_bytes;
    flight.mailbox->receive(message);
  }
  flight.buffer.pack(*flight.queue, flight.method.launcher);
  for (Parcel const& parcel : exchange.packed.parcels)
    if (parcel.rank != transport_->rank()) flight.mailbox->send(flight.buffer.message(parcel));
}

void Engine::reserve(Queue const& queue, scatter::Direction direction, scatter::TransferList arrays) {
  MessageBuffer& buffer = flights_[idle_flight()].buffer;
  buffer.lay_out(queue, exchanges_[static_cast<int>(direction)], arrays);
  buffer.release();
}

PendingScatter Engine::begin(Queue const& queue, char const* call, scatter::Direction direction,
                             scatter::TransferList arrays, scatter::Method const& method) {
  Exchange& exchange = exchanges_[static_cast<int>(direction)];
  scatter::check_arrays(call, arrays, exchange.source_extent, exchange.destination_extent, method.combine);
  int const index = idle_flight();
  Flight& flight = flights_[index];
  PendingScatter pending;
  if (flight.buffer.lay_out(queue, exchange, arrays)) {
    flight.queue = queue;
    flight.method = method;
    flight.receives_directly = fits_messages(exchange, arrays, method.combine);
    post_messages(flight, exchange, arrays);
    pending.engine_ = shared_from_this();
    pending.flight_ = index;
  }
  scatter::PlanAccess::run(exchange.local, queue, arrays, method);
  return pending;
}

void Engine::end(int index) {
  Flight& flight = flights_[index];
  Queue const queue = *std::exchange(flight.queue, std::nullopt);
  flight.mailbox->wait();
  if (!flight.receives_directly) flight.buffer.unpack(queue, flight.method);
  flight.buffer.release();
}
}  // namespace trowel::detail::distributed
