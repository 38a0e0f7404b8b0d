#include <reference/materials.hpp>

#include <algorithm>

namespace trowel::reference {
std::vector<int> MaterialLists::of_cell(int cell) const {
  std::vector<int> row(materials.begin() + offsets[cell], materials.begin() + offsets[cell + 1]);
  std::sort(row.begin(), row.end());
  return row;
}

MaterialLists random_material_lists(Random& random, int cells, int materials, int most) {
  MaterialLists lists;
  for (int cell = 0; cell < cells; ++cell) {
    for (int draws = random.below(most + 1); draws > 0; --draws) {
      int const material = random.below(materials);
      if (std::count(lists.materials.begin() + lists.offsets.back(), lists.materials.end(), material) == 0) {
        lists.materials.push_back(material);
      }
    }
    lists.offsets.push_back(static_cast<std::int64_t>(lists.materials.size()));
  }
  return lists;
}

std::vector<double> weighted_cell_sums(std::vector<std::int64_t> const& offsets,
                                       std::vector<double> const& weights,
                                       std::vector<double> const& values) {
  std::vector<double> sums(offsets.size() - 1);
  for (std::size_t cell = 0; cell < sums.size(); ++cell) {
    for (std::int64_t k = offsets[cell]; k < offsets[cell + 1]; ++k) sums[cell] += weights[k] * values[k];
  }
  return sums;
}
}  // namespace trowel::reference
