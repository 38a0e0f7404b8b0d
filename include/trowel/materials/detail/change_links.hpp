// The changes of an update, chained cell by cell, so that they need no sorting.
#pragma once
#include <trowel/core/detail/counter.hpp>
#include <trowel/core/detail/launch.hpp>
#include <trowel/materials/ranges.hpp>

namespace trowel::detail {
struct ChangeLink {
  int cell;
  int material;  ///< complemented if it leaves
  int next;      ///< the cell's next link, or -1
};

struct ChangeLinks {
  int* first = nullptr;  ///< per cell
  ChangeLink* links = nullptr;
  std::uint64_t capacity = 0;
  std::uint64_t* proposed = nullptr;  ///< counts those beyond the capacity too

  /// One thread adds all changes of a cell.
  KOKKOS_FUNCTION void add(int cell, int material, bool leaves) const {
    std::uint64_t const link = take_number(proposed);
    if (link >= capacity) return;
    links[link] = {cell, leaves ? ~material : material, first[cell]};
    first[cell] = static_cast<int>(link);
  }
};

template <class Predicate>
struct ProposeChangesKernel {
  static constexpr char const* label = "trowel::materials::propose_changes";
  CellRange cells;
  int materials;
  Predicate holds;
  ChangeLinks changes;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    MixedCell const cell = cells[static_cast<int>(index)];
    auto present = cell.materials();
    for (int material = 0; material < materials; ++material) {
      bool const held = present != present.end() && (*present).material() == material;
      if (held) ++present;
      if (static_cast<bool>(holds(cell, material)) != held) changes.add(cell.index(), material, held);
    }
  }
};
}  // namespace trowel::detail
