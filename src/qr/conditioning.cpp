#include <qr/detail/conditioning.hpp>

#include <cmath>
#include <limits>
#include <random>

namespace trowel::detail::qr {
namespace {
/// Gram-Schmidt, twice over, on `width` interleaved vectors. Returns the norms that were divided out.
Vector orthonormalize(Vector& vectors, std::size_t width) {
  auto const product = [&](std::size_t a, std::size_t b) {
    double sum = 0;
    for (std::size_t i = 0; i < vectors.size(); i += width) sum += vectors[i + a] * vectors[i + b];
    return sum;
  };
  int const exponent = normalize(vectors.data(), vectors.size());
  Vector norms(width);
  for (std::size_t k = 0; k < width; ++k) {
    for (std::size_t visit = 0; visit < 2 * k; ++visit) {
      double const overlap = product(visit % k, k);
      for (std::size_t i = 0; i < vectors.size(); i += width)
        vectors[i + k] -= overlap * vectors[i + visit % k];
    }
    double const length = std::sqrt(product(k, k));
    for (std::size_t i = k; i < vectors.size(); i += width) vectors[i] = length > 0 ? vectors[i] / length : 0;
    norms[k] = std::ldexp(length, exponent);
  }
  return norms;
}

Vector random_start(Factors const& factors, int width, int count) {
  std::minstd_rand random;  // the same numbers every time
  Vector vectors(factors.row_of_pivot.size() * width);
  for (std::size_t column : factors.live_columns)
    for (int k = 0; k < count; ++k)
      vectors[column * width + k] = 0.5 - 0x1p-31 * static_cast<double>(random());
  return vectors;
}

/// Multiplies by (RᵀR)⁻¹. Returns estimates of the largest singular values of R⁻¹; none after an overflow.
template <int Width>
Vector iterate(FrontTree const& tree, Factors const& factors, Vector& vectors, Vector& halfway) {
  auto const are_finite = [&] {
    return std::all_of(vectors.begin(), vectors.end(), [](double x) { return std::isfinite(x); });
  };
  solve_rt<Width>(tree, factors, vectors);
  if (!are_finite()) return {};
  orthonormalize(vectors, Width);
  halfway = vectors;
  solve_r<Width>(tree, factors, vectors);
  return are_finite() ? orthonormalize(vectors, Width) : Vector{};
}
}  // namespace

double least_singular_value(FrontTree const& tree, Factors const& factors, double threshold) {
  double estimate = std::numeric_limits<double>::infinity();
  if (factors.live_columns.empty()) return estimate;
  Vector vector = random_start(factors, 1, 1), left;
  // One iteration errs by about the fourth root of the size.
  for (int iteration = 0; iteration < 4 && (iteration == 0 || estimate < 1e3 * threshold); ++iteration) {
    Vector const growth = iterate<1>(tree, factors, vector, left);
    if (growth.empty()) return 0;
    estimate = 1 / growth[0];
  }
  return estimate;
}

std::vector<SingularTriple> weak_directions(FrontTree const& tree, Factors const& factors, double threshold) {
  constexpr std::size_t width = solve_width;
  std::size_t const count = std::min(width, factors.live_columns.size());
  Vector right = random_start(factors, width, static_cast<int>(count)), left, growth;
  for (int iteration = 0; iteration < 3; ++iteration) {
    growth = iterate<width>(tree, factors, right, left);
    if (growth.empty()) return {};
  }
  // Where R⁻¹ grows too unevenly, the later vectors are the first one's rounding errors.
  std::vector<SingularTriple> triples;
  for (std::size_t k = 0; k < count && growth[k] * threshold >= 1 && growth[k] > 1e-12 * growth[0]; ++k) {
    SingularTriple& triple = triples.emplace_back(SingularTriple{1 / growth[k], {}, {}});
    for (std::size_t i = k; i < right.size(); i += width) {
      triple.left.push_back(left[i]);
      triple.right.push_back(right[i]);
    }
  }
  return triples;
}
}  // namespace trowel::detail::qr
