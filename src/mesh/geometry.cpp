#include <mesh/detail/elements.hpp>
#include <mesh/detail/jacobian.hpp>
#include <trowel/basis/cell_rule.hpp>
#include <trowel/mesh/geometry.hpp>
#include <trowel/mesh/topology.hpp>

#include <algorithm>
#include <limits>

namespace trowel {
namespace {
/// Kahan's sum: a plain one of 10^7 equal terms loses six digits.
class MeasureSum {
 public:
  void add(double signed_measure) {
    double const term = std::abs(signed_measure) - excess_, sum = sum_ + term;
    excess_ = (sum - sum_) - term;
    sum_ = sum;
  }
  double total() const { return sum_; }

 private:
  double sum_ = 0, excess_ = 0;
};
}  // namespace

std::vector<double> signed_cell_measures(Mesh const& mesh) {
  std::vector<double> measures;
  measures.reserve(mesh.cell_count());
  for (ElementBlock const& block : mesh.cells()) {
    basis::ReferenceCell const& cell = basis::reference_cell(block.type);
    basis::CellRule const rule = basis::cell_rule(cell.shape, detail::determinant_degree(cell));
    basis::Table const table = basis::tabulate(block.type, rule.points);
    detail::for_each_element(block, [&](int, int const* nodes) {
      detail::CellMap const map(mesh, nodes, table.functions);
      double sum = 0;
      for (int q = 0; q < rule.size(); ++q) {
        sum += rule.weights[q] * detail::CellMap::determinant(map.tangents(table, q));
      }
      measures.push_back(sum);
    });
  }
  return measures;
}

double measure(Mesh const& mesh) {
  MeasureSum sum;
  for (double cell : signed_cell_measures(mesh)) sum.add(cell);
  return sum.total();
}

double measure(Mesh const& mesh, int tag) {
  std::vector<int> const cells = group_cells(mesh, tag);
  std::vector<double> const measures = signed_cell_measures(mesh);
  MeasureSum sum;
  for (int cell : cells) sum.add(measures[cell]);
  return sum.total();
}

BoundingBox bounding_box(Mesh const& mesh) {
  std::size_t const dimension = mesh.dimension();
  BoundingBox box;
  std::fill_n(box.lower.begin(), dimension, std::numeric_limits<double>::infinity());
  std::fill_n(box.upper.begin(), dimension, -std::numeric_limits<double>::infinity());
  for (ElementBlock const& block : mesh.cells()) {
    for (int node : block.nodes) {
      for (std::size_t d = 0; d < dimension; ++d) {
        double const x = mesh.coordinates()[node * dimension + d];
        box.lower[d] = std::min(box.lower[d], x);
        box.upper[d] = std::max(box.upper[d], x);
      }
    }
  }
  return box;
}
}  // namespace trowel
