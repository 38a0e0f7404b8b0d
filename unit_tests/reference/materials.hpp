// Multi-material data as plain lists: one entry for each material of each cell.
#pragma once
#include <reference/data.hpp>

namespace trowel::reference {
/// Cell c holds `materials[k]` for k in [offsets[c], offsets[c + 1]).
struct MaterialLists {
  std::vector<std::int64_t> offsets = {0};
  std::vector<int> materials;

  int cells() const { return static_cast<int>(offsets.size()) - 1; }
  /// By rising id.
  std::vector<int> of_cell(int cell) const;
};

/// Each cell draws up to `most` distinct materials, in no order; some cells draw none.
MaterialLists random_material_lists(Random& random, int cells, int materials, int most);

/// For each cell, the sum of weight times value over its entries.
std::vector<double> weighted_cell_sums(std::vector<std::int64_t> const& offsets,
                                       std::vector<double> const& weights, std::vector<double> const& values);
}  // namespace trowel::reference
