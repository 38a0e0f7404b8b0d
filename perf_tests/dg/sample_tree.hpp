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

/// A periodic tree in 3D with `factor` times the elements of `level`: a uniform one, of which a first stretch
/// is split to make up the number.
inline dg::Tree multiple_of_uniform_tree(Queue const& queue, Communicator const& ranks, int level,
                                         int factor) {
  std::int64_t const wanted = std::int64_t{factor} << 3 * level;
  while (std::int64_t{8} << 3 * level <= wanted) ++level;
  dg::Tree const uniform(queue, ranks, {3}, level);
  std::int64_t const splits = (wanted - uniform.global_element_count()) / 7;
  std::vector<dg::Mark> marks(uniform.element_count());
  for (int e = 0; e < uniform.element_count(); ++e)
    marks[e] = uniform.first_element() + e < splits ? dg::Mark::refine : dg::Mark::keep;
  return uniform.adapted(queue, to_device(queue, "trowel::bench::marks", marks));
}
}  // namespace trowel::bench
