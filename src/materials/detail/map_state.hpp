#pragma once
#include <materials/detail/catalogue.hpp>

#include <list>

namespace trowel::detail {
template <class... T>
std::size_t bytes_held(Span<T> const&... arrays) {
  return ((arrays.size() * sizeof(T)) + ...);
}

/// The arrays behind a MapIndex. They may be longer than what they hold.
struct SlotLayout {
  int cells = 0, environments_end = 0, slots = 0;
  Span<std::uint32_t> environment_offsets, material_offsets;
  Span<MaterialBits> material_bits;
  Span<SlotTag> tags;
  Span<int> cell_of_partial;

  int slots_down_to(Level level) const { return level == Level::material ? slots : environments_end; }
  std::size_t bytes() const {
    return bytes_held(environment_offsets, material_offsets, material_bits, tags, cell_of_partial);
  }
};

/// What updates keep between them, so that a steady run allocates nothing.
struct UpdateWorkspace {
  SlotLayout next;  ///< changes places with the map's layout when an update is accepted
  Span<int> first_links;
  Span<ChangeLink> links;
  Span<int> origins, environment_origins;
  Span<std::uint32_t> counters;
  Span<char> staged_values;

  std::size_t bytes() const {
    return next.bytes() +
           bytes_held(first_links, links, origins, environment_origins, counters, staged_values);
  }
};

/// The number of a map's updates. It outlives the map and never counts back, so that a range that does too is
/// found outdated.
class UpdateCounter {
 public:
  UpdateCounter();
  UpdateCounter(UpdateCounter const&) = delete;
  UpdateCounter& operator=(UpdateCounter const&) = delete;
  ~UpdateCounter();

  std::uint32_t& value() const { return word_.front(); }

 private:
  mutable std::list<std::uint32_t> word_;
};

/// What a map and its fields share.
struct MapState {
  MapState(Queue const& queue, std::vector<Environment> environments);

  MapIndex index(SlotLayout const& of) const;
  MapIndex index() const { return index(layout); }
  MapStamp stamp() const { return {generation_on_device.data(), &generation.value(), generation.value()}; }
  SlotList slot_list(Level level, int list) const;
  std::vector<std::shared_ptr<FieldStorage>> live_fields() const;

  Queue last_queue;  ///< of the last change, and so of make_field
  MaterialCatalogue catalogue;
  Span<int> environment_of_material, list_of_environment;

  SlotLayout layout;
  /// The slots of each list, one list after the other.
  Span<int> listed_slots;
  /// Where each list's pure slots and its mixed ones begin; then the end of the last.
  std::vector<std::uint64_t> list_bounds;

  UpdateCounter generation;
  Span<std::uint32_t> generation_on_device;
  std::vector<std::weak_ptr<FieldStorage>> fields;

  UpdateWorkspace workspace;
  Span<std::uint64_t> summary;  ///< all that the host reads of a rebuild
};
}  // namespace trowel::detail
