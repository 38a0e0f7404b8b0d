// Every change of a map is a rebuild: the slots are numbered anew from the next composition, beside the
// present numbering. The map changes only once the host has seen the result and has all the memory it needs.
#pragma once
#include <materials/detail/list_kernels.hpp>
#include <materials/detail/map_state.hpp>
#include <trowel/fields/copy.hpp>

#include <limits>
#include <optional>

namespace trowel::detail {
inline constexpr std::int64_t max_slot_count = std::numeric_limits<int>::max();
inline constexpr std::uint64_t no_bad_change = std::numeric_limits<std::uint64_t>::max();

/// The next composition: that of `rows` if it has any, or else that of the old cells with the changes made.
struct CompositionSource {
  CsrArrays rows = {};
  int const* old_of_cell = nullptr;  ///< null if the cells keep their numbers
  ChangeLinks changes = {};
};

class MapRebuild {
 public:
  /// With `is_steady`, storage that has to grow gets room to spare.
  MapRebuild(Queue const& queue, MapState& map, int cells, bool is_steady);

  /// Empty chains, with room for at least `capacity` changes.
  ChangeLinks start_changes(std::int64_t capacity);
  /// Where a kernel notes the least position of an invalid change.
  std::uint64_t* bad_change_on_device() const { return map_.summary.data() + bad_change_word; }

  /// Numbers the slots. Waits once, and once more if the caller knows no bound on the partial slots.
  void plan(CompositionSource const& source, std::optional<std::int64_t> most_partials);
  std::uint64_t bad_change() const { return summary_[bad_change_word]; }
  std::int64_t proposed_changes() const { return static_cast<std::int64_t>(summary_[proposed_word]); }

  /// Makes the plan the map, and enqueues the move of its fields.
  void commit();
  /// Leaves the map as it is, but outdates its views as any update does.
  void commit_unchanged();

 private:
  enum SummaryWord { bad_change_word, proposed_word, partials_word, first_bound_word };

  template <class T>
  void reserve(Span<T>& array, char const* label, std::int64_t fixed, std::int64_t varying);
  std::int64_t with_room(std::int64_t varying) const {
    return is_steady_ ? varying + varying / 2 + 256 : varying;
  }
  std::int64_t read_summary();
  void count_members(std::int64_t most_partials);
  void move_fields(std::vector<std::shared_ptr<FieldStorage>> const& fields,
                   std::vector<FieldBuffer> const& buffers);

  Queue const& queue_;
  MapState& map_;
  UpdateWorkspace& work_;
  SlotLayout& next_;
  bool is_steady_, is_in_place_ = true;
  SlotTiles tiles_ = {};
  std::vector<std::uint64_t> summary_;
  std::vector<CopyItem> returns_;  ///< of the staged partials to their fields
};

/// An entering material adds its own slot, and at most one for a part that was alone until then.
inline std::int64_t most_partials_after(MapState const& map, std::uint64_t entering) {
  return map.layout.slots - map.layout.cells + 2 * static_cast<std::int64_t>(entering);
}

/// A rebuild that waits until it is done, and leaves no workspace behind.
void rebuild_anew(Queue const& queue, MapState& map, int cells, CompositionSource const& source);

// These throw InvalidArgument.
void require_within_slot_limit(char const* what, std::int64_t count,
                               char const* call = "trowel::MaterialMap");
void require_valid_rows(Queue const& queue, CsrArrays const& rows, int materials);
}  // namespace trowel::detail
