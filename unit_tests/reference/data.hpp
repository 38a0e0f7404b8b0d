// Seeded input, and the distance of a result from its reference.
#pragma once
#include <cstddef>
#include <cstdint>
#include <vector>

namespace trowel::reference {
/// SplitMix64 (Steele, Lea and Flood, 2014): the same numbers with every compiler, and quick at any size.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  /// In [0, bound).
  int below(int bound) { return static_cast<int>((bits() >> 32) * static_cast<std::uint64_t>(bound) >> 32); }

  /// In [low, high).
  double real(double low = -1, double high = 1) {
    return low + (high - low) * static_cast<double>(bits() >> 11) * 0x1p-53;
  }

  std::vector<int> indices(std::size_t count, int bound);
  std::vector<double> reals(std::size_t count, double low = -1, double high = 1);

 private:
  std::uint64_t state_;
};

/// The largest difference over the largest expected magnitude; infinity for a NaN or for unequal lengths.
double relative_error(std::vector<double> const& actual, std::vector<double> const& expected);
}  // namespace trowel::reference
