// Numbers the slots of the next composition, and finds where each slot's value comes from.
#pragma once
#include <materials/detail/rebuild.hpp>
#include <materials/detail/runs.hpp>

namespace trowel::detail {
/// The materials that each cell is to hold.
struct NextComposition {
  static constexpr int cells_per_tile = on_gpu ? 1 : 1024;
  MapIndex old;
  CompositionSource source;
  std::uint64_t const* bad_change;
  int cells, materials;

  KOKKOS_FUNCTION std::int64_t tiles() const { return ceil_div<std::int64_t>(cells, cells_per_tile); }

  /// The cell that this one continues, or -1.
  KOKKOS_FORCEINLINE_FUNCTION int old_cell(int cell) const {
    return source.old_of_cell ? source.old_of_cell[cell] : cell < old.cells ? cell : -1;
  }

  /// Whether the cell continues one and holds the same. A refused update need not follow its chains.
  KOKKOS_FORCEINLINE_FUNCTION bool is_unchanged(int cell) const {
    if (source.changes.first) return source.changes.first[cell] < 0 || *bad_change != no_bad_change;
    return source.rows.rows() == 0 && old_cell(cell) >= 0;
  }

  /// Changed cells are few and slow, and each would hold up a whole GPU block. So they get kernels of their
  /// own, which run over these candidates: the links if there are any, or else all cells.
  std::int64_t candidates() const {
    ChangeLinks const& changes = source.changes;
    if (!changes.first) return cells;
    return static_cast<std::int64_t>(on_gpu ? changes.capacity
                                            : math::min(changes.capacity, *changes.proposed));
  }

  /// Each changed cell for exactly one candidate, and -1 for the others.
  KOKKOS_FORCEINLINE_FUNCTION int changed_cell(std::int64_t candidate) const {
    ChangeLinks const& changes = source.changes;
    auto cell = static_cast<int>(candidate);
    if (changes.first) {
      if (static_cast<std::uint64_t>(candidate) >= *changes.proposed) return -1;
      cell = changes.links[candidate].cell;
      if (*bad_change != no_bad_change || changes.first[cell] != candidate) return -1;
    }
    return is_unchanged(cell) ? -1 : cell;
  }

  /// Goes through a tile in order. Calls `keep(cell, old_cell, count)` for each run of unchanged cells, and
  /// `change(cell)` for each other cell.
  template <class Keep, class Change>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_run(std::int64_t tile, Keep const& keep,
                                                Change const& change) const {
    int const* const first_link = source.changes.first;
    auto const end = static_cast<int>(math::min((tile + 1) * cells_per_tile, cells));
    for (int cell = static_cast<int>(tile * cells_per_tile), next = 0; cell < end; cell = next) {
      next = cell + 1;
      if (is_unchanged(cell)) {
        if (first_link) next = end_of_run(cell, end, [=](std::int64_t c) { return first_link[c] < 0; });
        keep(cell, old_cell(cell), next - cell);
      } else {
        change(cell);
      }
    }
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

/// Leaves, where a changed cell's offsets will be, its numbers of environments and of materials' partials.
struct CountChangedKernel {
  static constexpr char const* label = "trowel::materials::count_changed";
  NextComposition composition;
  std::uint32_t *environment_offsets, *material_offsets;

  KOKKOS_FUNCTION void operator()(std::int64_t candidate) const {
    int const cell = composition.changed_cell(candidate);
    if (cell < 0) return;
    std::uint32_t environments = 0, material_partials = 0;
    composition.for_each_material(cell, [&](int, int, bool is_first, bool is_last) {
      environments += is_first;
      material_partials += !(is_first && is_last);
    });
    environment_offsets[cell] = environments;
    if (material_offsets) material_offsets[cell] = material_partials;
  }
};

/// Runs over the tiles and one more. One sum counts the environments' partials in its low half, and the
/// materials' in its high half.
struct OffsetPartialsKernel {
  static constexpr char const* label = "trowel::materials::offset_partials";
  using value_type = std::uint64_t;
  NextComposition composition;
  std::uint32_t *environment_offsets, *material_offsets;
  std::uint64_t* total;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t tile, std::uint64_t& sum, bool is_final) const {
    MapIndex const& old = composition.old;
    auto const environment_offset = [&] { return composition.cells + static_cast<std::uint32_t>(sum); };
    auto const material_offset = [&] { return static_cast<std::uint32_t>(sum >> 32); };
    auto const set = [&](int cell, bool has_sole_environment) {
      environment_offsets[cell] = environment_offset() | has_sole_environment * sole_environment_bit;
      if (material_offsets) material_offsets[cell] = material_offset();
    };
    auto const keep = [&](int cell, int old_cell, int count) {
      SlotInterval const environments = old.environment_partials(old_cell, count),
                         materials = old.material_partials(old_cell, count);
      if (is_final) {
        copy_shifted(old.environment_offsets + old_cell, environment_offsets + cell, count,
                     environment_offset() - environments.begin);
        if (material_offsets) {
          copy_shifted(old.material_offsets + old_cell, material_offsets + cell, count,
                       material_offset() - old.material_offsets[old_cell]);
        }
      }
      sum += environments.size() + (static_cast<std::uint64_t>(materials.size()) << 32);
    };
    auto const change = [&](int cell) {
      std::uint64_t const environments = environment_offsets[cell],
                          material_partials = material_offsets ? material_offsets[cell] : 0;
      if (is_final) set(cell, environments == 1);
      sum += environments - (environments == 1) + (material_partials << 32);
    };

    if (tile < composition.tiles()) {
      composition.for_each_run(tile, keep, change);
    } else if (is_final) {
      set(composition.cells, false);
      *total = sum;
    }
  }
};

struct SlotTagger {
  NextComposition composition;
  MapIndex next;  ///< Its `environments_end` is not read: the host does not know it yet.
  MaterialBits* material_bits;
  SlotTag* tags;
  int* cell_of_partial;
  /// Per slot, the old slot whose value it takes, or -1 for the initial value. The second is for fields of
  /// environments only, and is null where the two cannot differ.
  int *origins, *environment_origins;

  KOKKOS_FORCEINLINE_FUNCTION int first_material_partial(int cell) const {
    if (!next.material_offsets) return 0;
    return static_cast<int>(next.environment_offsets[next.cells] + next.material_offsets[cell]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void keep(int cell, int old_cell, int count) const {
    MapIndex const& old = composition.old;
    auto const keep_slots = [&](SlotInterval from, int to) {
      copy_shifted(old.tags + from.begin, tags + to, from.size(), 0);
      count_up(from.begin, origins + to, from.size());
      if (environment_origins) count_up(from.begin, environment_origins + to, from.size());
    };
    auto const keep_partials = [&](SlotInterval from, int to) {
      keep_slots(from, to);
      copy_shifted(old.cell_of_partial + (from.begin - old.cells), cell_of_partial + (to - next.cells),
                   from.size(), cell - old_cell);
    };
    SlotInterval const environments = old.environment_partials(old_cell, count),
                       materials = old.material_partials(old_cell, count);
    copy_shifted(old.material_bits + old_cell, material_bits + cell, count, 0);
    keep_slots({old_cell, old_cell + count}, cell);
    if (environments.size() > 0) keep_partials(environments, next.environment_partials(cell).begin);
    if (materials.size() > 0) keep_partials(materials, first_material_partial(cell));
  }

  KOKKOS_FORCEINLINE_FUNCTION void change(int cell) const {
    MapIndex const& old = composition.old;
    int const old_cell = composition.old_cell(cell);
    int environment_slot = next.environment_slots(cell).begin, material_slot = first_material_partial(cell);
    auto const set = [&](int slot, int tag, int origin, int environment_origin) {
      tags[slot] = static_cast<SlotTag>(tag);
      origins[slot] = origin;
      if (environment_origins) environment_origins[slot] = environment_origin;
      if (slot != cell) cell_of_partial[slot - next.cells] = cell;
    };
    set(cell, no_constituent, old_cell, old_cell);
    MaterialBits bits = 0;
    composition.for_each_material(cell, [&](int material, int environment, bool is_first, bool is_last) {
      bits |= material_bit(material);
      int const was_material = old_cell < 0 ? -1 : old.find_material(old_cell, material);
      int const was_environment =
          old_cell < 0 ? -1 : MixedCell(old, old_cell).find_environment(environment).index();
      if (is_first && is_last) return set(environment_slot++, material, was_material, was_environment);
      if (is_first)
        set(environment_slot++, flip_environment_tag(environment), was_environment, was_environment);
      set(material_slot++, material, was_material, was_material);
    });
    material_bits[cell] = bits;
  }
};

struct TagUnchangedKernel : SlotTagger {
  static constexpr char const* label = "trowel::materials::tag_unchanged";

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t tile) const {
    composition.for_each_run(
        tile, [&](int cell, int old_cell, int count) { keep(cell, old_cell, count); }, [](int /*cell*/) {});
  }
};

struct TagChangedKernel : SlotTagger {
  static constexpr char const* label = "trowel::materials::tag_changed";

  KOKKOS_FUNCTION void operator()(std::int64_t candidate) const {
    if (int const cell = composition.changed_cell(candidate); cell >= 0) change(cell);
  }
};
}  // namespace trowel::detail
