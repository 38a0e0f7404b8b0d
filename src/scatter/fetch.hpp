#pragma once
#include <trowel/scatter/detail/batch.hpp>

namespace trowel::detail::scatter {
/// Adds each group onto its entry of `sums`, and stores the sum before each pair at that pair's position.
struct FetchStep {
  Pairs pairs;
  Sequence positions;
  ArrayLayout source, sums, fetched;
  ValueType type;
  int columns, block;
};

void launch_fetch(Queue const& queue, FetchStep const& step);
}  // namespace trowel::detail::scatter
