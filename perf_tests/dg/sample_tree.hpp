#pragma once
#include <reference/data.hpp>
#include <trowel/dg.hpp>

#include <cmath>

namespace trowel::bench {
/// Refines `share` of the elements, chosen at random.
inline std::vector<dg::Mark> random_marks(int elements, double share) {
  std::vector<dg::Mark> marks(elements, dg::Mark::keep);
  reference::Random random(1);
  int missing = static_cast<int>(std::ceil(share * elements));
  for (int e = 0; e < elements; ++e) {
    if (random.below(elements - e) >= missing) continue;
    marks[e] = dg::Mark::refine;
    --missing;
  }
  return marks;
}

/// A periodic tree of `level` in which `share` of the elements are split once more.
inline dg::Tree speckled_tree(Queue const& queue, int dimension, int level, double share) {
  dg::Tree const uniform(queue, {dimension}, level);
  return uniform.adapted(
      queue, to_device(queue, "trowel::bench::marks", random_marks(uniform.element_count(), share)));
}
}  // namespace trowel::bench
