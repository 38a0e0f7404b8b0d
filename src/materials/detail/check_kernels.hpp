// Kernels that check the caller's lists. Each finds the first fault; the host then looks at it and names it.
#pragma once
#include <materials/detail/rebuild.hpp>

namespace trowel::detail {
struct FindBadRowKernel {
  static constexpr char const* label = "trowel::materials::find_bad_row";
  CsrArrays rows;
  int materials;

  KOKKOS_FUNCTION void operator()(std::int64_t cell, std::int64_t& first_bad) const {
    std::int64_t const begin = rows.offsets(cell), end = rows.offsets(cell + 1);
    bool bad = begin < 0 || end < begin || end > static_cast<std::int64_t>(rows.entries.size());
    for (std::int64_t k = begin; k < end && !bad; ++k) {
      bad = rows.entries(k) < 0 || rows.entries(k) >= materials;
      for (std::int64_t j = begin; j < k; ++j) bad |= rows.entries(j) == rows.entries(k);
    }
    if (bad && cell < first_bad) first_bad = cell;
  }
};

/// Finds a cell number outside [-1, cells). With `inverse`, which starts at -1, also one that is repeated.
struct FindBadNumberKernel {
  static constexpr char const* label = "trowel::materials::find_bad_number";
  int const* numbers;
  int cells;
  int* inverse;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& first_bad) const {
    int const number = numbers[i];
    std::int64_t bad = number < -1 || number >= cells ? i : first_bad;
    if (inverse && number >= 0 && number < cells) {
      int const other = Kokkos::atomic_exchange(inverse + number, static_cast<int>(i));
      if (other >= 0) bad = math::min(i, other);
    }
    first_bad = math::min(first_bad, bad);
  }
};

/// Counts the slots that copies of cells take, which no 32-bit sum could be trusted with.
struct CountCopiedSlotsKernel {
  static constexpr char const* label = "trowel::materials::count_copied_slots";
  MapIndex old;
  int const* old_of_cell;

  KOKKOS_FUNCTION void operator()(std::int64_t cell, std::int64_t& slots) const {
    ++slots;
    if (old_of_cell[cell] < 0) return;
    int const environments = old.environment_slots(old_of_cell[cell]).size();
    slots += (environments > 1 ? environments : 0) + old.material_partials(old_of_cell[cell]).size();
  }
};

enum ChangeFault { unknown_cell, unknown_material, contradiction, repetition, change_faults };

/// Both lists of an update as one: the entering changes, then the leaving ones.
struct ChangeLists {
  CellMaterial const *entering, *leaving;
  std::int64_t entering_count, count;
  ChangeLinks chains;
  std::uint64_t* bad_change;

  KOKKOS_FUNCTION void refuse(std::int64_t position, ChangeFault fault) const {
    Kokkos::atomic_fetch_min(bad_change, static_cast<std::uint64_t>(position * change_faults + fault));
  }
};

struct LinkChangesKernel {
  static constexpr char const* label = "trowel::materials::link_changes";
  ChangeLists lists;
  MapIndex map;
  int materials;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    bool const enters = i < lists.entering_count;
    CellMaterial const change = enters ? lists.entering[i] : lists.leaving[i - lists.entering_count];
    if (i == 0) *lists.chains.proposed = lists.count;
    lists.chains.links[i] = {0, 0, -1};
    if (change.cell < 0 || change.cell >= map.cells) return lists.refuse(i, unknown_cell);
    if (change.material < 0 || change.material >= materials) return lists.refuse(i, unknown_material);
    bool const is_held = static_cast<bool>(MixedCell(map, change.cell).find_material(change.material));
    if (is_held == enters) return lists.refuse(i, contradiction);
    lists.chains.links[i] = {change.cell, enters ? change.material : ~change.material,
                             Kokkos::atomic_exchange(lists.chains.first + change.cell, static_cast<int>(i))};
  }
};

struct FindRepeatedChangeKernel {
  static constexpr char const* label = "trowel::materials::find_repeated_change";
  ChangeLists lists;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    ChangeLink const* const links = lists.chains.links;
    for (int k = links[i].next; k >= 0; k = links[k].next) {
      if (links[k].material == links[i].material) return lists.refuse(math::min(i, k), repetition);
    }
  }
};
}  // namespace trowel::detail
