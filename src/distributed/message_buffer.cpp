#include <distributed/message_buffer.hpp>
#include <scatter/state.hpp>
#include <trowel/core/detail/host_pages.hpp>
#include <trowel/core/detail/sort.hpp>

#include <algorithm>
#include <cstring>

namespace trowel::detail::distributed {
/// Copies one array's part of each parcel between the buffer and the tray.
struct CopyTrayKernel {
  static constexpr char const* label = "trowel::distributed::copy_tray";
  Parcel const* parcels;
  char *buffer, *tray;
  std::int64_t record_bytes, offset, entry_bytes;
  bool to_parcels;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    Parcel const& parcel = parcels[i];
    char* const in_parcel = buffer + parcel.first_slot * record_bytes + parcel.slots * offset;
    char* const on_tray = tray + (parcel.first_slot - parcels[0].first_slot) * entry_bytes;
    memcpy(to_parcels ? in_parcel : on_tray, to_parcels ? on_tray : in_parcel, parcel.slots * entry_bytes);
  }
};

struct ZeroByte {
  KOKKOS_FUNCTION char operator()(std::int64_t /*i*/) const { return 0; }
};

namespace {
std::int64_t rounded_up(std::int64_t bytes, std::int64_t alignment) {
  return ceil_div(bytes, alignment) * alignment;
}

/// Within a machine MPI pins a long message page by page, and small pages also crowd parts of the cache.
constexpr std::size_t least_in_huge_pages = 256 << 10;

Span<char> in_huge_pages(char const* label, std::size_t bytes, std::shared_ptr<void>& owner) {
  constexpr std::size_t page = 2 << 20;
  std::size_t room = (ceil_div(bytes, page) + 1) * page;
  owner = allocate_host_pages(label, room);
  void* start = owner.get();
  return Span<char>(static_cast<char*>(std::align(page, bytes, start, room)), bytes);
}

/// The largest power of two that divides a scalar's size is enough for it.
std::int64_t alignment_of(scatter::ValueType const& type) {
  return std::min<std::int64_t>(type.scalar_bytes & -type.scalar_bytes, scatter::workspace_alignment);
}

/// Lists each array's place in a record, and returns the record's size.
std::int64_t lay_out_record(scatter::TransferList arrays, std::vector<std::int64_t>& offsets) {
  offsets.clear();
  std::int64_t bytes = 0, record_alignment = 1;
  for (Transfer const& transfer : arrays) {
    std::int64_t const alignment = alignment_of(transfer.arrays().type);
    record_alignment = std::max(record_alignment, alignment);
    offsets.push_back(rounded_up(bytes, alignment));
    bytes = offsets.back() + entry_bytes(transfer.arrays());
  }
  return rounded_up(bytes, record_alignment);
}
}  // namespace

bool MessageBuffer::needs_tray(Load const& load) const {
  return !on_gpu && offsets_.size() > 1 && load.parcels.size() > 1;
}

char* MessageBuffer::tray() const {
  return bytes_.data() + rounded_up(exchange_->slots() * record_bytes_, scatter::workspace_alignment);
}

scatter::Array MessageBuffer::slots_of(Load const& load, scatter::ArrayPair const& arrays,
                                       std::int64_t offset) const {
  char* const first = bytes_.data() + load.first_slot * record_bytes_;
  char* const data = on_gpu ? first + offset : needs_tray(load) ? tray() : first + load.slots * offset;
  return {{data, on_gpu ? record_bytes_ : entry_bytes(arrays), arrays.type.bytes()},
          0,
          arrays.source.columns,
          {}};
}

void MessageBuffer::reserve(Queue const& queue, std::size_t bytes) {
  if (bytes_.size() < bytes) {
    char const* const label = "trowel::distributed::buffer";
    bytes_ = !on_gpu && bytes >= least_in_huge_pages ? in_huge_pages(label, bytes, pages_)
                                                     : allocate<char>(queue, label, bytes);
    // Padding travels too, so it must be defined; and MPI must not write before the device has.
    launch(queue, label, static_cast<std::int64_t>(bytes), TabulateKernel<char, ZeroByte>{bytes_.data(), {}});
    queue.fence("trowel::distributed::clear_buffer");
  }
  if (!is_staged_ || staging_.size() >= bytes) return;
  std::string const label = "trowel::distributed::staging";
  try {
    staging_ = decltype(staging_)(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), bytes);
  } catch (std::exception const&) {
    throw OutOfMemory(label, bytes);
  }
}

bool MessageBuffer::lay_out(Queue const& queue, Exchange& exchange, scatter::TransferList arrays) {
  // The next messages must not arrive in memory that the device has yet to read.
  unpacked_.wait();
  release();
  exchange_ = &exchange;
  record_bytes_ = lay_out_record(arrays, offsets_);
  if (exchange.slots() * record_bytes_ == 0) return false;

  std::int64_t tray_bytes = 0;
  for (Load const* load : {&exchange.packed, &exchange.unpacked}) {
    if (!needs_tray(*load)) continue;
    for (Transfer const& transfer : arrays)
      tray_bytes = std::max(tray_bytes, load->slots * entry_bytes(transfer.arrays()));
  }
  reserve(queue, rounded_up(exchange.slots() * record_bytes_, scatter::workspace_alignment) + tray_bytes);

  for (Transfer const& transfer : arrays) {
    scatter::ArrayPair const& pair = transfer.arrays();
    std::int64_t const offset = offsets_[into_slots_.size()];
    into_slots_.emplace_back(
        scatter::ArrayPair{pair.type, pair.source, slots_of(exchange.packed, pair, offset)});
    out_of_slots_.emplace_back(
        scatter::ArrayPair{pair.type, slots_of(exchange.unpacked, pair, offset), pair.destination});
  }
  return true;
}

Message MessageBuffer::message(Parcel const& parcel) const {
  char* const data = is_staged_ ? staging_.data() : bytes_.data();
  return {parcel.rank, data + parcel.first_slot * record_bytes_, parcel.slots, record_bytes_};
}

void MessageBuffer::copy_tray(Queue const& queue, Load const& load, std::size_t array,
                              bool to_parcels) const {
  launch(queue, static_cast<std::int64_t>(load.parcels.size()),
         CopyTrayKernel{load.parcels.data(), bytes_.data(), tray(), record_bytes_, offsets_[array],
                        entry_bytes(into_slots_[array].arrays()), to_parcels});
}

void MessageBuffer::pack(Queue const& queue, scatter::BatchLauncher const& launcher) {
  Load& load = exchange_->packed;
  scatter::Method const copy{Combine::insert, launcher};
  if (needs_tray(load)) {
    for (std::size_t array = 0; array < into_slots_.size(); ++array) {
      scatter::PlanAccess::run(load.plan, queue, {&into_slots_[array], 1}, copy);
      copy_tray(queue, load, array, true);
    }
  } else {
    scatter::PlanAccess::run(load.plan, queue, {into_slots_.data(), into_slots_.size()}, copy);
  }
  std::int64_t const sent_bytes = exchange_->unpacked.first_slot * record_bytes_;
  if (!on_gpu || sent_bytes == 0) return;
  if (is_staged_) copy_bytes_to_host(queue, bytes_.data(), staging_.data(), sent_bytes);
  queue.fence("trowel::distributed::pack");
}

void MessageBuffer::unpack(Queue const& queue, scatter::Method const& method) {
  Load& load = exchange_->unpacked;
  std::int64_t const first = exchange_->packed.slots * record_bytes_,
                     end = exchange_->slots() * record_bytes_;
  if (is_staged_) copy_bytes_to_device(queue, staging_.data() + first, bytes_.data() + first, end - first);
  // Backwards, since a CPU's cache holds the arrays that were used last.
  if (needs_tray(load)) {
    for (std::size_t array = out_of_slots_.size(); array-- > 0;) {
      copy_tray(queue, load, array, false);
      scatter::PlanAccess::run(load.plan, queue, {&out_of_slots_[array], 1}, method);
    }
  } else {
    std::reverse(out_of_slots_.begin(), out_of_slots_.end());
    scatter::PlanAccess::run(load.plan, queue, {out_of_slots_.data(), out_of_slots_.size()}, method);
  }
  if (on_gpu) unpacked_ = queue.record();
}

void MessageBuffer::release() {
  into_slots_.clear();
  out_of_slots_.clear();
}
}  // namespace trowel::detail::distributed
