// Numbers the slots of the next composition, and finds where each slot's value comes from.
#pragma once
#include <materials/detail/rebuild.hpp>

namespace trowel::detail {
/// The materials that each cell is to hold.
struct NextComposition {
  MapIndex old;
  CompositionSource source;
  std::uint64_t const* bad_change;
  int materials;

  /// The cell that this one continues, or -1.
  KOKKOS_FORCEINLINE_FUNCTION int old_cell(int cell) const {
    return source.old_of_cell ? source.old_of_cell[cell] : cell < old.cells ? cell : -1;
  }

  /// Whether the cell continues one and holds the same. A refused update need not follow its chains.
  KOKKOS_FORCEINLINE_FUNCTION bool is_unchanged(int cell) const {
    if (source.changes.first) return source.changes.first[cell] < 0 || *bad_change != no_bad_change;
    return source.rows.rows() == 0 && old_cell(cell) >= 0;
  }

  /// A changed cell's least material above `after`, or `materials` if there is none.
  KOKKOS_FUNCTION int next(int cell, int after) const {
    int least = materials;
    auto const offer = [&](int material) {
      if (material > after && material < least) least = material;
    };
    if (source.rows.rows() > 0) {
      for (auto k = source.rows.offsets(cell); k < source.rows.offsets(cell + 1); ++k)
        offer(source.rows.entries(k));
    } else if (source.changes.first) {
      ChangeLink const* const links = source.changes.links;
      int const first = source.changes.first[cell];
      for (int k = first; k >= 0; k = links[k].next) offer(links[k].material);
      for (Slot const slot : MixedCell(old, cell).materials()) {
        if (slot.material() <= after || slot.material() >= least) continue;
        int leaving = first;
        while (leaving >= 0 && links[leaving].material != ~slot.material()) leaving = links[leaving].next;
        if (leaving < 0) offer(slot.material());
      }
    }
    return least;
  }

  /// Calls `visit(material, environment, is_first, is_last)` by rising id; first and last of its environment.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_material(int cell, Visit const& visit) const {
    int previous_environment = -1;
    for (int material = next(cell, -1); material < materials;) {
      int const following = next(cell, material), environment = old.environment(material);
      visit(material, environment, environment != previous_environment,
            following == materials || old.environment(following) != environment);
      previous_environment = environment;
      material = following;
    }
  }
};

/// Runs over the cells and one more. One sum counts the environments' partials in its low half, and the
/// materials' in its high half.
struct OffsetPartialsKernel {
  static constexpr char const* label = "trowel::materials::offset_partials";
  using value_type = std::uint64_t;
  NextComposition composition;
  int cells;
  std::uint32_t *environment_offsets, *material_offsets;
  std::uint64_t* total;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t i, std::uint64_t& sum, bool is_final) const {
    int const cell = static_cast<int>(i);
    std::uint64_t environments = 0, material_partials = 0;
    if (cell < cells && composition.is_unchanged(cell)) {
      // Whether a cell is mixed is hard to predict, so this takes no branch on it.
      std::uint32_t const* const old = composition.old.environment_offsets + composition.old_cell(cell);
      environments = ((old[1] - old[0]) & ~sole_environment_bit) + old[0] / sole_environment_bit;
      material_partials = composition.old.material_partials(composition.old_cell(cell)).size();
    } else if (cell < cells) {
      composition.for_each_material(cell, [&](int, int, bool is_first, bool is_last) {
        environments += is_first;
        material_partials += !(is_first && is_last);
      });
    }
    if (is_final) {
      environment_offsets[cell] =
          (cells + static_cast<std::uint32_t>(sum)) | (environments == 1) * sole_environment_bit;
      if (material_offsets) material_offsets[cell] = static_cast<std::uint32_t>(sum >> 32);
      if (cell == cells) *total = sum;
    }
    sum += environments - (environments == 1) + (material_partials << 32);
  }
};

struct TagSlotsKernel {
  static constexpr char const* label = "trowel::materials::tag_slots";
  NextComposition composition;
  MapIndex next;  ///< Its `environments_end` is not read: the host does not know it yet.
  SlotTag* tags;
  int* cell_of_partial;
  /// Per slot, the old slot whose value it takes, or -1 for the initial value. The second is for fields of
  /// environments only, and is the first where the two cannot differ.
  int *origins, *environment_origins;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t i) const {
    int const cell = static_cast<int>(i), old_cell = composition.old_cell(cell);
    MapIndex const& old = composition.old;
    int environment_slot = next.environment_slots(cell).begin;
    int material_slot =
        next.material_offsets
            ? static_cast<int>(next.environment_offsets[next.cells] + next.material_offsets[cell])
            : 0;
    auto const set = [&](int slot, int tag, int origin, int environment_origin) {
      tags[slot] = static_cast<SlotTag>(tag);
      environment_origins[slot] = environment_origin;
      origins[slot] = origin;
      if (slot != cell) cell_of_partial[slot - next.cells] = cell;
    };

    if (composition.is_unchanged(cell)) {
      set(cell, old.tags[old_cell], old_cell, old_cell);
      if (old.tags[old_cell] >= 0) return;
      SlotInterval const environments = old.environment_slots(old_cell),
                         materials = old.material_partials(old_cell);
      for (int s = environments.begin; s < environments.end; ++s) set(environment_slot++, old.tags[s], s, s);
      for (int s = materials.begin; s < materials.end; ++s) set(material_slot++, old.tags[s], s, s);
      return;
    }
    set(cell, no_constituent, old_cell, old_cell);
    composition.for_each_material(cell, [&](int material, int environment, bool is_first, bool is_last) {
      int const was_material = old_cell < 0 ? -1 : MixedCell(old, old_cell).find_material(material).index();
      int const was_environment =
          old_cell < 0 ? -1 : MixedCell(old, old_cell).find_environment(environment).index();
      if (is_first && is_last) return set(environment_slot++, material, was_material, was_environment);
      if (is_first)
        set(environment_slot++, flip_environment_tag(environment), was_environment, was_environment);
      set(material_slot++, material, was_material, was_material);
    });
  }
};
}  // namespace trowel::detail
