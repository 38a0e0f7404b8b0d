#include <distributed/engine.hpp>
#include <scatter/checks.hpp>
#include <scatter/state.hpp>

#include <algorithm>

namespace trowel::detail::distributed {
namespace {
std::int64_t entry_bytes(scatter::ArrayPair const& arrays) {
  return arrays.type.bytes() * static_cast<std::int64_t>(arrays.source.columns);
}

/// The largest power of two that divides a scalar's size is enough for it.
std::int64_t alignment_of(scatter::ValueType const& type) {
  return std::min<std::int64_t>(type.scalar_bytes & -type.scalar_bytes, scatter::workspace_alignment);
}

/// Calls `place(arrays, offset)` for each array's place in a record, and returns the record's size.
template <class Visit>
std::int64_t lay_out_record(scatter::TransferList arrays, Visit const& place) {
  std::int64_t bytes = 0, record_alignment = 1;
  for (Transfer const& transfer : arrays) {
    std::int64_t const alignment = alignment_of(transfer.arrays().type);
    record_alignment = std::max(record_alignment, alignment);
    bytes = ceil_div(bytes, alignment) * alignment;
    place(transfer.arrays(), bytes);
    bytes += entry_bytes(transfer.arrays());
  }
  return ceil_div(bytes, record_alignment) * record_alignment;
}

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
  scatter::Flow const flow = scatter::flow_of(pair, exchange.read, exchange.written);
  return !share_memory(flow.read(exchange.read), flow.written(exchange.written));
}

void run_plan(ScatterPlan& plan, Queue const& queue, std::vector<Transfer> const& arrays,
              scatter::Method const& method) {
  scatter::PlanAccess::run(plan, queue, {arrays.data(), arrays.size()}, method);
}
}  // namespace

Engine::Engine(Queue const& queue, Communicator const& communicator, SetDescription const& from,
               SetDescription const& to)
    : transport_(make_transport(communicator)), is_staged_(on_gpu && !transport_->takes_device_memory()) {
  Region const region("trowel::distributed::plan");
  std::vector<RoutedPair> pairs = route_pairs(queue, *transport_, from, to);
  transport_->all_or_none([&] {
    exchanges_.push_back(make_exchange(queue, transport_->rank(), pairs, from.extent, to.extent));
    for (RoutedPair& pair : pairs) std::swap(pair.from, pair.to);
    exchanges_.push_back(make_exchange(queue, transport_->rank(), pairs, to.extent, from.extent));
  });
}

Engine::~Engine() {
  for (Flight const& flight : flights_) flight.unpacked.wait();
}

int Engine::idle_flight() {
  auto const idle =
      std::find_if(flights_.begin(), flights_.end(), [](Flight const& flight) { return !flight.queue; });
  auto const index = static_cast<int>(idle - flights_.begin());
  if (idle == flights_.end()) flights_.emplace_back().mailbox = transport_->make_mailbox();
  return index;
}

char* Engine::slot_for_mpi(Flight const& flight, std::int64_t slot) const {
  return (is_staged_ ? flight.staging.data() : flight.buffer.data()) + slot * flight.record_bytes;
}

void Engine::lay_out(Queue const& queue, Flight& flight, scatter::TransferList arrays) const {
  flight.record_bytes = lay_out_record(arrays, [](auto const&, std::int64_t) {});
  flight.into_buffer.clear();
  flight.out_of_buffer.clear();
  auto const bytes = static_cast<std::size_t>(flight.exchange->slots * flight.record_bytes);
  if (bytes == 0) return;
  if (flight.buffer.size() < bytes)
    flight.buffer = allocate<char>(queue, "trowel::distributed::buffer", bytes);
  if (is_staged_ && flight.staging.size() < bytes) {
    std::string const label = "trowel::distributed::staging";
    try {
      flight.staging =
          decltype(flight.staging)(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), bytes);
    } catch (std::exception const&) {
      throw OutOfMemory(label, bytes);
    }
  }
  lay_out_record(arrays, [&](scatter::ArrayPair const& pair, std::int64_t offset) {
    scatter::Array const slots{
        {flight.buffer.data() + offset, flight.record_bytes, pair.type.bytes()}, 0, pair.source.columns, {}};
    flight.into_buffer.emplace_back(scatter::ArrayPair{pair.type, pair.source, slots});
    flight.out_of_buffer.emplace_back(scatter::ArrayPair{pair.type, slots, pair.destination});
  });
}

void Engine::post_receives(Flight& flight, scatter::TransferList arrays) const {
  for (Neighbour const& from : flight.exchange->receives) {
    char* const data = flight.receives_directly ? arrays.first->arrays().destination.layout.data +
                                                      from.first_target * flight.record_bytes
                                                : slot_for_mpi(flight, from.first_slot);
    flight.mailbox->receive({from.rank, data, from.slots, flight.record_bytes});
  }
}

void Engine::send(Flight& flight) const {
  Exchange& exchange = *flight.exchange;
  Queue const& queue = *flight.queue;
  run_plan(exchange.pack, queue, flight.into_buffer, {Combine::insert, flight.method.launcher});
  flight.into_buffer.clear();
  if (exchange.sends.empty()) return;
  if (is_staged_)
    copy_bytes_to_host(queue, flight.buffer.data(), flight.staging.data(),
                       exchange.first_kept * flight.record_bytes);
  if (on_gpu) queue.fence("trowel::distributed::pack");
  for (Neighbour const& to : exchange.sends)
    flight.mailbox->send({to.rank, slot_for_mpi(flight, to.first_slot), to.slots, flight.record_bytes});
}

PendingScatter Engine::begin(Queue const& queue, scatter::Direction direction, scatter::TransferList arrays,
                             scatter::Method const& method) {
  Exchange& exchange = exchanges_[static_cast<int>(direction)];
  scatter::check_arrays(direction == scatter::Direction::forward ? "DistributedScatter::begin"
                                                                 : "DistributedScatter::begin_reverse",
                        arrays, exchange.source_extent, exchange.destination_extent, method.combine);
  int const index = idle_flight();
  Flight& flight = flights_[index];
  flight.unpacked.wait();
  flight.exchange = &exchange;
  lay_out(queue, flight, arrays);

  PendingScatter pending;
  if (!flight.into_buffer.empty()) {
    flight.queue = queue;
    flight.method = method;
    flight.receives_directly = fits_messages(exchange, arrays, method.combine);
    post_receives(flight, arrays);
    send(flight);
    pending.engine_ = shared_from_this();
    pending.flight_ = index;
  }
  scatter::PlanAccess::run(exchange.local, queue, arrays, method);
  return pending;
}

void Engine::end(int index) {
  Flight& flight = flights_[index];
  Exchange& exchange = *flight.exchange;
  Queue const queue = *std::exchange(flight.queue, std::nullopt);
  flight.mailbox->wait();
  if (is_staged_) {
    std::int64_t const offset = exchange.first_received * flight.record_bytes;
    copy_bytes_to_device(queue, flight.staging.data() + offset, flight.buffer.data() + offset,
                         exchange.slots * flight.record_bytes - offset);
  }
  if (!flight.receives_directly) run_plan(exchange.unpack, queue, flight.out_of_buffer, flight.method);
  flight.out_of_buffer.clear();
  // The next messages must not arrive in memory that the device has yet to read.
  if (on_gpu) flight.unpacked = queue.record();
}
}  // namespace trowel::detail::distributed
