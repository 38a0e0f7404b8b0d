// Rank detection by columns can keep a set of columns that is nearly dependent as a whole. This finds out.
#pragma once
#include <qr/detail/factors.hpp>

namespace trowel::detail::qr {
/// The least singular value of R's live columns, from above, by inverse iteration: closely if it is near
/// `threshold` or below. It is tiny or 0 if R⁻¹ overflows, and infinite without a live column.
double least_singular_value(FrontTree const& tree, Factors const& factors, double threshold);

/// A singular value of R's live columns, and its vectors, with a value for each column of A.
struct SingularTriple {
  double value;
  Vector left, right;
};

/// Those below `threshold`, the least first: all, unless they are very many or far apart in size.
std::vector<SingularTriple> weak_directions(FrontTree const& tree, Factors const& factors, double threshold);
}  // namespace trowel::detail::qr
