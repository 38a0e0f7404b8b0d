// The Solver's cure for live columns that are nearly dependent as a set: columns leave by their weight in R's
// right singular vectors (Foster, Linear Algebra Appl. 74, 1986), and others enter by their overlap with the
// left ones. All but the chosen columns are then factorized as zeros, so that rounding cannot make them live.
#include <qr/detail/conditioning.hpp>
#include <qr/detail/solver.hpp>

#include <cmath>
#include <random>
#include <utility>

namespace trowel::detail::qr {
namespace {
constexpr int most_repairs = 16;

/// The columns that one repair brings back. Each costs two products with Q, and a vector.
constexpr std::size_t most_restored = 64;

/// Beyond this condition, rounding errors in a basic solution show in its residual.
constexpr double poor_basis_condition = 1e7;

/// An overlap below this share of a column's norm may be an error of the singular vector.
constexpr double doubtful_overlap = 1e-9;

int place_of_largest(Vector const& x) {
  auto const is_smaller = [](double a, double b) { return std::abs(a) < std::abs(b); };
  return static_cast<int>(std::max_element(x.begin(), x.end(), is_smaller) - x.begin());
}

/// Zeroes `target[pivot]` with a multiple of `source`.
void eliminate(Vector const& source, int pivot, Vector& target) {
  double const factor = target[pivot] / source[pivot];
  for (std::size_t i = 0; i < target.size(); ++i) target[i] -= factor * source[i];
}

void remove_overlap(Vector const& source, Vector& target) {
  double const factor =
      dot(source.data(), target.data(), source.size()) / dot(source.data(), source.data(), source.size());
  for (std::size_t i = 0; i < target.size(); ++i) target[i] -= factor * source[i];
}
}  // namespace

/// Returns R's least singular value.
double Solver::repair(Queue const& queue) {
  double before_exchange = 0;
  while (true) {
    bool const has_spares = live_columns().size() < static_cast<std::size_t>(tall_.cols);
    double const wanted = std::max(tolerance_, has_spares ? column_norm_ / poor_basis_condition : 0);
    double const least = least_singular_value(analysis_.tree, factors_, wanted);
    if (statistics_.repairs == most_repairs || (least > wanted && is_dropped_.empty())) return least;

    std::vector<char> is_dropped(tall_.cols, 1);
    for (int column : live_columns()) is_dropped[column] = 0;
    if (least > tolerance_ || !exchange_columns(wanted, is_dropped)) {
      // An exchange rests on estimates, and can lose a direction. Where that is mended, a poor basis is
      // improved for as long as it gets better.
      std::vector<int> const missing = columns_outside_span();
      for (int column : missing) is_dropped[column] = 0;
      if (missing.empty()) {
        bool const may_improve = least <= wanted && least > std::max(tolerance_, 2 * before_exchange) &&
                                 statistics_.repairs < most_repairs / 2;
        if (!may_improve || !exchange_columns(wanted, is_dropped)) return least;
        before_exchange = least;
      }
    }
    is_dropped_ = std::move(is_dropped);
    ++statistics_.repairs;
    factorize_without_dropped(queue);
  }
}

/// Returns whether anything changed. A singular value above the tolerance that no column can raise is the
/// matrix's own, and stays.
bool Solver::exchange_columns(double threshold, std::vector<char>& is_dropped) const {
  std::vector<SingularTriple> weak = weak_directions(analysis_.tree, factors_, threshold);
  std::vector<Vector> overlaps;
  for (SingularTriple const& triple : weak) {
    Vector by_row(tall_.rows);
    for (int column : live_columns()) by_row[factors_.row_of_pivot[column]] = triple.left[column];
    overlaps.push_back(overlap_with_others(std::move(by_row)));
  }
  bool has_changed = false;
  for (std::size_t k = 0; k < weak.size(); ++k) {
    int const entering = place_of_largest(overlaps[k]), leaving = place_of_largest(weak[k].right);
    bool const is_better = std::abs(overlaps[k][entering]) >
                           std::max({10 * weak[k].value, tolerance_, doubtful_overlap * column_norm_});
    if (!is_better && weak[k].value > tolerance_) continue;
    has_changed = true;
    is_dropped[leaving] = 1;
    if (is_better) is_dropped[entering] = 0;
    // So that each further column stands for another direction.
    for (std::size_t later = k + 1; later < weak.size(); ++later) {
      eliminate(weak[k].right, leaving, weak[later].right);
      if (is_better) eliminate(overlaps[k], entering, overlaps[later]);
    }
  }
  return has_changed;
}

/// The dot product of Q `by_row` with each column that is not live; 0 for the others.
Vector Solver::overlap_with_others(Vector by_row) const {
  apply_q(factors_, by_row);
  Vector overlaps = transposed_times(tall_, by_row);
  for (int column : live_columns()) overlaps[column] = 0;
  return overlaps;
}

/// Columns that a repair dropped and that the live ones do not span: one for each missing direction, unless
/// those are very many. A random sum of all candidates shows them. The rounding errors of a poor basis look
/// the same, and are not excused: such a column comes back, and then displaces a worse one.
std::vector<int> Solver::columns_outside_span() const {
  std::vector<int> missing;
  if (is_dropped_.empty()) return missing;
  auto const outside_part = [&](Vector const& weights) {
    Vector by_row = times(tall_, weights);
    apply_qt(factors_, by_row);
    for (int live : live_columns()) by_row[factors_.row_of_pivot[live]] = 0;
    return by_row;
  };
  std::minstd_rand random;
  Vector weights(tall_.cols);
  for (int j = 0; j < tall_.cols; ++j)
    if (factors_.row_of_pivot[j] == -1) weights[j] = 0.5 + 0x1p-31 * static_cast<double>(random());
  Vector rest = outside_part(weights);
  double const negligible = 10 * std::max(tolerance_, default_tolerance_);

  std::vector<Vector> directions;
  while (missing.size() < most_restored && norm(rest) > negligible) {
    Vector const overlaps = overlap_with_others(rest);
    int const column = place_of_largest(overlaps);
    if (!(std::abs(overlaps[column]) > negligible * norm(rest))) break;
    missing.push_back(column);
    weights.assign(tall_.cols, 0);
    weights[column] = 1;
    Vector direction = outside_part(weights);
    for (Vector const& earlier : directions) remove_overlap(earlier, direction);
    remove_overlap(directions.emplace_back(std::move(direction)), rest);
  }
  return missing;
}

/// What R would hold for a dropped column, with a value for each live column.
Vector Solver::column_of_r(int column) const {
  Vector values(tall_.cols);
  values[column] = 1;
  Vector by_row = times(tall_, values);
  apply_qt(factors_, by_row);
  for (int live : live_columns()) values[live] = by_row[factors_.row_of_pivot[live]];
  return values;
}
}  // namespace trowel::detail::qr
