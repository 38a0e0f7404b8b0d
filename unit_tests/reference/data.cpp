#include <reference/data.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace trowel::reference {
std::vector<int> Random::indices(std::size_t count, int bound) {
  std::vector<int> values(count);
  for (int& value : values) value = below(bound);
  return values;
}

std::vector<double> Random::reals(std::size_t count, double low, double high) {
  std::vector<double> values(count);
  for (double& value : values) value = real(low, high);
  return values;
}

double relative_error(std::vector<double> const& actual, std::vector<double> const& expected) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (actual.size() != expected.size()) return infinity;
  double difference = 0, scale = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    double const distance = std::abs(actual[i] - expected[i]);
    if (!std::isfinite(distance)) return infinity;
    difference = std::max(difference, distance);
    scale = std::max(scale, std::abs(expected[i]));
  }
  return difference == 0 ? 0 : difference / scale;
}
}  // namespace trowel::reference
