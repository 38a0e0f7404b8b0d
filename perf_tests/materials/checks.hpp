// The check of a sample of a field against a formula, and the counts behind the bytes of a kernel.
#pragma once
#include "storages.hpp"

#include <optional>

namespace trowel::bench {
template <class Cells, class View>
struct SampleFieldKernel {
  static constexpr char const* label = "trowel::bench::sample_field";
  static constexpr int samples = 5000, row = 9;
  Mixtures mixtures;
  Cells cells;
  View field;
  bool has_parts;
  double* values;

  KOKKOS_FUNCTION int cell(std::int64_t sample) const {
    return static_cast<int>(scramble(sample) % mixtures.cells);
  }

  KOKKOS_FUNCTION void operator()(std::int64_t sample) const {
    Mixture const mixture = mixtures(cell(sample));
    values[sample * row] = field(cell(sample));
    for (int k = 0; has_parts && k < mixture.count; ++k) {
      values[sample * row + 1 + k] = field(cells[cell(sample)].find_material(mixture.materials[k]));
    }
  }
};

/// The value that part k of a cell must have, if any.
using ExpectedValue = std::function<std::optional<double>(StartCell const&, int k)>;

/// A formula for the parts of a cell, which leaves the cell's own value unchecked.
template <class Formula>
ExpectedValue in_parts(Formula formula) {
  return [=](StartCell const& start, int k) {
    return k < 0 ? std::nullopt : std::optional<double>(formula(start, k));
  };
}

template <class Storage>
void require_values(Queue const& queue, Storage const& storage, typename Storage::View const& field,
                    bool has_parts, ExpectedValue const& expected_value) {
  using Kernel = SampleFieldKernel<decltype(storage.cells()), typename Storage::View>;
  auto const values = allocate<double>(queue, "trowel::bench::sample", Kernel::samples * Kernel::row);
  Kernel const kernel{storage.mixtures, storage.cells(), field, has_parts, values.data()};
  detail::launch(queue, Kernel::samples, kernel);
  auto const seen = to_host(queue, values);
  std::vector<double> actual, expected;
  for (int sample = 0; sample < Kernel::samples; ++sample) {
    StartCell const start{kernel.cell(sample), storage.mixtures(kernel.cell(sample))};
    for (int k = -1; k < (has_parts ? start.mixture.count : 0); ++k) {
      if (auto const value = expected_value(start, k)) {
        actual.push_back(seen[sample * Kernel::row + 1 + k]);
        expected.push_back(*value);
      }
    }
  }
  if (expected.empty()) throw Error("no value was checked");
  require_error_within(reference::relative_error(actual, expected), 1e-13);
}

/// Counts where a list moves on to another 32-byte sector of doubles, indexed by slot or by cell.
struct CountSectorsKernel {
  static constexpr char const* label = "trowel::bench::count_sectors";
  SlotList list;
  bool by_cell;

  KOKKOS_FUNCTION int sector(int i) const { return (by_cell ? list[i].cell() : list[i].index()) / 4; }
  KOKKOS_FUNCTION void operator()(std::int64_t i, double& sectors) const {
    sectors += i == 0 || sector(static_cast<int>(i)) != sector(static_cast<int>(i) - 1);
  }
};

struct CountMixedCells {
  KOKKOS_FUNCTION void operator()(MixedCell const& cell, double& count) const { count += cell.is_mixed(); }
};

/// An entry is a pair of a cell and a material that it holds.
struct Census {
  Census(Queue const& queue, CompactStorage const& storage) {
    MaterialMap const& map = *storage.map;
    cells = map.cell_count();
    slots = map.materials().size();
    entries = count_entries(map);
    mixed_entries = slots - cells;
    reduce(queue, "trowel::bench::count_mixed", map.cells(), CountMixedCells{}, mixed_cells);
    for (int m = 0; m < map.material_count(); ++m) {
      for (bool const by_cell : {false, true}) {
        double sectors = 0;
        detail::launch_reduce(queue, map.material(m).size(), CountSectorsKernel{map.material(m), by_cell},
                              sectors);
        (by_cell ? cell_sectors : slot_sectors) += sectors;
      }
    }
  }

  /// The baseline claims no bytes.
  Census(Queue const& /*queue*/, FullStorage const& /*storage*/) {}

  double cells = 0, slots = 0, entries = 0, mixed_cells = 0, mixed_entries = 0;
  double slot_sectors = 0, cell_sectors = 0;  ///< summed over the loops of all materials
};
}  // namespace trowel::bench
