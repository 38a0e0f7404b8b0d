// The Jacobian's determinant is a polynomial, which lies between its least and its greatest Bernstein
// coefficient. Halving the cell tightens those bounds until the sign is settled (Johnen, Remacle and
// Geuzaine, J. Comput. Phys. 233, 2013). A simplex is treated as a collapsed cube.
#include <mesh/detail/elements.hpp>
#include <mesh/detail/jacobian.hpp>
#include <trowel/basis/matrix.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace trowel::detail {
namespace {
/// A determinant below this share of the product of the tangents' lengths counts as 0.
constexpr double flatness = 1e-12;
constexpr int halvings_per_axis = 8;

class SignTest {
 public:
  explicit SignTest(CellType type)
      : dimension_(basis::reference_cell(type).dimension),
        width_(determinant_degree(basis::reference_cell(type)) + 1),
        size_(stride(dimension_)),
        table_(basis::tabulate(type, samples(basis::reference_cell(type).shape))),
        to_bernstein_(basis::inverse(bernstein_at_samples())) {}

  bool keeps_its_sign(CellMap const& map) const {
    Polynomial p;
    double scale = 0;
    for (int k = 0; k < size_; ++k) {
      CellMap::Tangents const tangents = map.tangents(table_, k);
      p[k] = CellMap::determinant(tangents);
      double lengths = 1;
      for (auto const& t : tangents) lengths *= std::max({std::abs(t[0]), std::abs(t[1]), std::abs(t[2])});
      scale = std::max(scale, lengths);
    }
    double const sign = p[0] < 0 ? -1 : 1;
    for (int k = 0; k < size_; ++k) {
      p[k] = sign * p[k] - flatness * scale;
      if (!(p[k] > 0)) return false;
    }
    for (int axis = 0; axis < dimension_; ++axis) convert(p, stride(axis));
    return is_positive(p, 0);
  }

 private:
  static constexpr int max_width = 6;
  using Polynomial = std::array<double, std::size_t{max_width} * max_width * max_width>;

  int stride(int axis) const { return axis == 0 ? 1 : width_ * stride(axis - 1); }
  double sample(int i) const { return i == 0 ? 0 : i / (width_ - 1.0); }

  std::vector<basis::ReferencePoint> samples(basis::Shape shape) const {
    std::vector<basis::ReferencePoint> points(size_);
    for (int k = 0; k < size_; ++k) {
      double room = 1;
      for (int axis = 0; axis < dimension_; ++axis) {
        double const t = sample(k / stride(axis) % width_);
        points[k][axis] = basis::is_simplex(shape) ? room * t : 2 * t - 1;
        room *= 1 - t;
      }
    }
    return points;
  }

  basis::Matrix bernstein_at_samples() const {
    basis::Matrix values(width_, width_);
    for (int i = 0; i < width_; ++i) {
      double binomial = 1;
      for (int j = 0; j < width_; ++j) {
        values(i, j) = binomial * std::pow(sample(i), j) * std::pow(1 - sample(i), width_ - 1 - j);
        binomial *= (width_ - 1.0 - j) / (j + 1);
      }
    }
    return values;
  }

  /// Calls `visit(first)` for each line of coefficients that lie `step` apart.
  template <class Visit>
  void for_each_line(int step, Visit const& visit) const {
    for (int layer = 0; layer < size_; layer += step * width_) {
      for (int k = 0; k < step; ++k) visit(layer + k);
    }
  }

  void convert(Polynomial& p, int step) const {
    for_each_line(step, [&](int first) {
      double line[max_width] = {};
      for (int i = 0; i < width_; ++i) {
        for (int j = 0; j < width_; ++j) line[i] += to_bernstein_(i, j) * p[first + j * step];
      }
      for (int i = 0; i < width_; ++i) p[first + i * step] = line[i];
    });
  }

  bool is_positive(Polynomial& p, int halvings) const {
    if (*std::min_element(p.begin(), p.begin() + size_) > 0) return true;
    // The coefficient at a corner is the value there.
    if (p[0] <= 0 || p[size_ - 1] <= 0 || halvings == halvings_per_axis * dimension_) return false;

    // De Casteljau's algorithm leaves the upper half in p.
    Polynomial lower;
    int const step = stride(halvings % dimension_);
    for_each_line(step, [&](int first) {
      for (int i = 0; i < width_; ++i) {
        lower[first + i * step] = p[first];
        for (int j = 0, k = first; j < width_ - 1 - i; ++j, k += step) p[k] = (p[k] + p[k + step]) / 2;
      }
    });
    return is_positive(lower, halvings + 1) && is_positive(p, halvings + 1);
  }

  int dimension_, width_, size_;
  basis::Table table_;
  basis::Matrix to_bernstein_;
};
}  // namespace

void check_cells(Mesh const& mesh) {
  int first = 0;
  for (ElementBlock const& block : mesh.cells()) {
    SignTest const test(block.type);
    basis::ReferenceCell const& reference = basis::reference_cell(block.type);
    for_each_element(block, [&](int e, int const* nodes) {
      if (test.keeps_its_sign(CellMap(mesh, nodes, reference.node_count()))) return;
      throw InvalidCell(
          fmt::format("trowel::Mesh: cell {} ({}) is tangled or degenerate: the determinant of its "
                      "Jacobian is 0 or changes sign",
                      first + e, reference.name),
          first + e);
    });
    first += block.size();
  }
}
}  // namespace trowel::detail
