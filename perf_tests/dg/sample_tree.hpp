#pragma once
#include <reference/data.hpp>
#include <trowel/dg.hpp>

#include <algorithm>
#include <cmath>

namespace trowel::bench {
/// A periodic tree of `level` in which `share` of the elements, chosen at random, are split once more.
inline dg::Tree speckled_tree(Queue const& queue, int dimension, int level, double share) {
  dg::Tree const uniform(queue, {dimension}, level);
  std::vector<dg::Mark> marks(uniform.element_count(), dg::Mark::keep);
  reference::Random random(1);
  int missing = static_cast<int>(std::ceil(share * uniform.element_count()));
  for (int e = 0; e < uniform.element_count(); ++e) {
    if (random.below(uniform.element_count() - e) >= missing) continue;
    marks[e] = dg::Mark::refine;
    --missing;
  }
  return uniform.adapted(queue, to_device(queue, "trowel::bench::marks", marks));
}

/// A 2D or 3D tree within about a third of `elements`, with mortars on faces of every kind.
inline dg::Tree tree_with_mortars(Queue const& queue, int dimension, double elements) {
  int const children = 1 << dimension;
  int const level = std::max(1, static_cast<int>(std::log2(std::max(elements, 1.0)) / dimension));
  double const share = (elements / std::pow(children, level) - 1) / (children - 1);
  return speckled_tree(queue, dimension, level, std::clamp(share, 0.05, 0.7));
}
}  // namespace trowel::bench
