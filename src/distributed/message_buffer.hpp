// The bytes of one transfer's messages, and their way from and to the caller's arrays.
//
// A record is one slot's values of all arrays, and a parcel of n slots takes the bytes of n records. A GPU
// stores record after record, so that one launch packs all arrays for all neighbours. A CPU stores a parcel's
// arrays one after the other: it then passes over each array once, and copies runs as they are.
#pragma once
#include <distributed/exchange.hpp>

namespace trowel::detail::distributed {
class MessageBuffer {
 public:
  /// With `is_staged`, MPI sees an image of the buffer in pinned host memory.
  explicit MessageBuffer(bool is_staged) : is_staged_(is_staged) {}
  MessageBuffer(MessageBuffer const&) = delete;
  MessageBuffer& operator=(MessageBuffer const&) = delete;
  ~MessageBuffer() { unpacked_.wait(); }

  /// Makes room for a transfer, and shares its arrays until release(). False if there is nothing to move.
  bool lay_out(Queue const& queue, Exchange& exchange, scatter::TransferList arrays);

  Message message(Parcel const& parcel) const;

  /// Waits until MPI may read the messages.
  void pack(Queue const& queue, scatter::BatchLauncher const& launcher);
  void unpack(Queue const& queue, scatter::Method const& method);
  void release();

 private:
  /// Where the plan of a `Load` finds one array's slots.
  scatter::Array slots_of(Load const& load, scatter::ArrayPair const& arrays, std::int64_t offset) const;

  /// A plan needs an array's slots evenly spaced. Where they are not, it works on a tray that the cache
  /// holds, one array at a time.
  bool needs_tray(Load const& load) const;
  char* tray() const;
  void copy_tray(Queue const& queue, Load const& load, std::size_t array, bool to_parcels) const;

  void reserve(Queue const& queue, std::size_t bytes);

  bool is_staged_;
  Exchange* exchange_ = nullptr;
  std::int64_t record_bytes_ = 0;
  std::vector<std::int64_t> offsets_;  ///< of each array in a record
  std::vector<Transfer> into_slots_, out_of_slots_;
  Span<char> bytes_;
  std::shared_ptr<void> pages_;  ///< owns a CPU's long `bytes_`
  Kokkos::View<char*, PinnedSpace> staging_;
  Event unpacked_;
};

/// The bytes of one entry of each of the two arrays.
inline std::int64_t entry_bytes(scatter::ArrayPair const& arrays) {
  return arrays.type.bytes() * static_cast<std::int64_t>(arrays.source.columns);
}
}  // namespace trowel::detail::distributed
