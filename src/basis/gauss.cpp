#include <basis/legendre.hpp>
#include <trowel/basis/gauss.hpp>
#include <trowel/core/error.hpp>

#include <fmt/format.h>

#include <cmath>

namespace trowel::basis {
namespace {
/// Newton's method doubles the digits each step, and the first guesses have at least one.
constexpr int newton_steps = 8;

LineRule zero_rule(char const* name, int count, int fewest) {
  if (count < fewest || count > max_line_points) {
    throw InvalidArgument(
        fmt::format("trowel::basis::{}: got {} points, need {} to {}", name, count, fewest, max_line_points));
  }
  return {std::vector<double>(count), std::vector<double>(count)};
}

/// Sets point i, which is not positive, and its mirror image.
void set_pair(LineRule& rule, std::size_t i, long double point, long double weight) {
  std::size_t const mirror = rule.points.size() - 1 - i;
  if (mirror != i) {
    rule.points[i] = static_cast<double>(point);
    rule.points[mirror] = -rule.points[i];
  }
  rule.weights[i] = rule.weights[mirror] = static_cast<double>(weight);
}
}  // namespace

LineRule gauss_legendre(int count) {
  LineRule rule = zero_rule("gauss_legendre", count, 1);
  for (int i = 0; 2 * i < count; ++i) {
    long double x = -std::cos(std::acos(-1.0) * (i + 0.75) / (count + 0.5));
    for (int step = 0; step < newton_steps; ++step) {
      auto const p = detail::legendre(count, x);
      x -= p.value / p.slope;
    }
    long double const slope = detail::legendre(count, x).slope;
    set_pair(rule, i, x, 2 / ((1 - x * x) * slope * slope));
  }
  return rule;
}

LineRule gauss_lobatto(int count) {
  LineRule rule = zero_rule("gauss_lobatto", count, 2);
  int const degree = count - 1;
  for (int i = 0; 2 * i < count; ++i) {
    long double x = -std::cos(std::acos(-1.0) * i / degree);
    // The points are the roots of (1 - x^2) P', whose derivative is -degree (degree + 1) P.
    for (int step = 0; step < newton_steps; ++step) {
      auto const p = detail::legendre(degree, x);
      x += (1 - x * x) * p.slope / (degree * count * p.value);
    }
    long double const value = detail::legendre(degree, x).value;
    set_pair(rule, i, x, 2 / (degree * count * value * value));
  }
  return rule;
}
}  // namespace trowel::basis
