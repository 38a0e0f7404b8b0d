#include <qr/detail/conditioning.hpp>
#include <qr/detail/device.hpp>

#include <cmath>
#include <limits>
#include <random>

namespace trowel::detail::qr {
namespace {
using Vectors = std::vector<Vector>;
using Solve = void(FrontTree const&, Factors const&, Vector&);

/// The most multiplications that one pass of Gram-Schmidt may take, once there are over `solve_width`
/// vectors.
constexpr double most_orthogonal_work = 1e9;

/// Gram-Schmidt, twice over. Returns the norms that were divided out.
Vector orthonormalize(Vectors& vectors) {
  Vector norms;
  for (Vector& x : vectors) {
    int const exponent = normalize(x.data(), x.size());
    for (std::size_t visit = 0; visit < 2 * norms.size(); ++visit) {
      Vector const& earlier = vectors[visit % norms.size()];
      double const overlap = dot(earlier.data(), x.data(), x.size());
      for (std::size_t i = 0; i < x.size(); ++i) x[i] -= overlap * earlier[i];
    }
    double const length = norm(x);
    for (double& value : x) value = length > 0 ? value / length : 0;
    norms.push_back(std::ldexp(length, exponent));
  }
  return norms;
}

Vectors random_start(Factors const& factors, std::size_t count) {
  std::minstd_rand random;  // the same numbers every time
  Vectors vectors(count, Vector(factors.row_of_pivot.size()));
  for (Vector& x : vectors)
    for (int column : factors.live_columns) x[column] = 0.5 - 0x1p-31 * static_cast<double>(random());
  return vectors;
}

void solve_each(FrontTree const& tree, Factors const& factors, Solve* single, Solve* wide, Vectors& vectors) {
  if (vectors.size() == 1) return single(tree, factors, vectors[0]);
  for_each_on_host(
      static_cast<int>(round_up(vectors.size(), solve_width) / solve_width), [&](std::size_t part) {
        Vector* const first = &vectors[part * solve_width];
        std::size_t const count = std::min<std::size_t>(solve_width, vectors.size() - part * solve_width);
        Vector interleaved(first->size() * solve_width);
        for (std::size_t i = 0; i < first->size(); ++i)
          for (std::size_t k = 0; k < count; ++k) interleaved[i * solve_width + k] = first[k][i];
        wide(tree, factors, interleaved);
        for (std::size_t i = 0; i < first->size(); ++i)
          for (std::size_t k = 0; k < count; ++k) first[k][i] = interleaved[i * solve_width + k];
      });
}

/// Once a solution of Rᵀ y = x is huge, the columns so far are as good as dependent. The rest may overflow.
void cut_off_growth(Factors const& factors, Vector& y) {
  bool is_cut = false;
  for (int column : factors.live_columns) {
    if (is_cut) y[column] = 0;
    is_cut |= std::abs(y[column]) > 1e50;
  }
}

/// Multiplies by (RᵀR)⁻¹. Returns estimates of the largest singular values of R⁻¹; none after an overflow.
Vector iterate(FrontTree const& tree, Factors const& factors, Vectors& vectors, Vectors& halfway) {
  solve_each(tree, factors, solve_rt<1>, solve_rt<solve_width>, vectors);
  for (Vector& y : vectors) cut_off_growth(factors, y);
  orthonormalize(vectors);
  halfway = vectors;
  solve_each(tree, factors, solve_r<1>, solve_r<solve_width>, vectors);
  for (Vector const& x : vectors)
    if (!std::all_of(x.begin(), x.end(), [](double value) { return std::isfinite(value); })) return {};
  return orthonormalize(vectors);
}

std::vector<SingularTriple> weak_among(FrontTree const& tree, Factors const& factors, double threshold,
                                       std::size_t count) {
  Vectors right = random_start(factors, count), left;
  Vector growth;
  for (int iteration = 0; iteration < 3; ++iteration) {
    growth = iterate(tree, factors, right, left);
    if (growth.empty()) return {};
  }
  // Where R⁻¹ grows too unevenly, the later vectors are the first one's rounding errors.
  std::vector<SingularTriple> triples;
  for (std::size_t k = 0; k < count && growth[k] * threshold >= 1 && growth[k] > 1e-12 * growth[0]; ++k)
    triples.push_back({1 / growth[k], std::move(left[k]), std::move(right[k])});
  return triples;
}
}  // namespace

double least_singular_value(FrontTree const& tree, Factors const& factors, double threshold) {
  double estimate = std::numeric_limits<double>::infinity();
  if (factors.live_columns.empty()) return estimate;
  Vectors vector = random_start(factors, 1), left;
  // One iteration errs by about the fourth root of the size.
  for (int iteration = 0; iteration < 4 && (iteration == 0 || estimate < 1e3 * threshold); ++iteration) {
    Vector const growth = iterate(tree, factors, vector, left);
    if (growth.empty()) return 0;
    estimate = 1 / growth[0];
  }
  return estimate;
}

std::vector<SingularTriple> weak_directions(FrontTree const& tree, Factors const& factors, double threshold) {
  auto const length = static_cast<double>(factors.row_of_pivot.size());
  for (std::size_t count = solve_width;; count *= 2) {
    auto triples = weak_among(tree, factors, threshold, std::min(count, factors.live_columns.size()));
    if (triples.size() < count || 4 * length * static_cast<double>(count * count) > most_orthogonal_work)
      return triples;
  }
}
}  // namespace trowel::detail::qr
