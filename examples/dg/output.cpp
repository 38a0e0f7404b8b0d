#include <common/ranks.hpp>
#include <dg/output.hpp>
#include <trowel/core/memory.hpp>
#include <trowel/io/pvtu.hpp>

#include <limits>

namespace trowel::dg_program {
namespace {
VtkCells subcells(int dimension, int degree, int elements) {
  VtkType const types[] = {VtkType::line, VtkType::quadrilateral, VtkType::hexahedron};
  int const n = degree + 1, corners[] = {0, 1, 1 + n, n, n * n, n * n + 1, n * n + 1 + n, n * n + n};
  VtkCells cells{types[dimension - 1], 1 << dimension, {}};
  for (int element = 0; element < elements; ++element) {
    for (int cell = 0; cell < dg::node_count(dimension, degree - 1); ++cell) {
      int const node = cell % degree + n * (cell / degree % degree + n * (cell / degree / degree));
      for (int corner = 0; corner < cells.points_per_cell; ++corner) {
        cells.points.push_back(element * dg::node_count(dimension, degree) + node + corners[corner]);
      }
    }
  }
  return cells;
}

std::vector<double> pressures(std::vector<std::vector<double>> const& gas, double gamma) {
  std::vector<double> pressure = gas.back();
  for (std::size_t i = 0; i < pressure.size(); ++i) {
    for (std::size_t k = 1; k + 1 < gas.size(); ++k) pressure[i] -= gas[k][i] * gas[k][i] / (2 * gas[0][i]);
    pressure[i] *= gamma - 1;
  }
  return pressure;
}
}  // namespace

void write_solution(Queue const& queue, std::string const& path, Case const& problem,
                    dg::DiscretizationBase& method, dg::ConstState const& u) {
  if (u.extent(0) * u.extent(1) > static_cast<std::size_t>(std::numeric_limits<int>::max())) {
    throw Error("cannot write " + path + ": a file holds fewer than 2^31 nodes");
  }
  std::vector<double> coordinates;
  for (Real3 const& x : to_host(queue, method.node_positions(queue)))
    coordinates.insert(coordinates.end(), {x.x, x.y, x.z});

  std::vector<std::vector<double>> columns(u.extent(2));
  auto const values = to_host(queue, u);
  for (std::size_t i = 0; i < values.size(); ++i) columns[i % columns.size()].push_back(values[i]);
  std::vector<VtkField> point_data;
  for (std::size_t v = 0; v < columns.size(); ++v) point_data.emplace_back(problem.variables[v], columns[v]);
  auto const pressure = problem.is_euler ? pressures(columns, problem.gamma) : std::vector<double>();
  if (problem.is_euler) point_data.emplace_back("pressure", pressure);

  auto const element_alpha = to_host(queue, method.blending(queue, u));
  auto const element_level = method.tree().levels(queue);
  std::vector<double> alpha;
  std::vector<int> level;
  std::vector<std::int64_t> number;
  int const cells = dg::node_count(problem.dimension, problem.scheme.degree - 1);
  for (int element = 0; element < u.extent_int(0); ++element) {
    alpha.insert(alpha.end(), cells, element_alpha[element]);
    level.insert(level.end(), cells, element_level[element]);
    number.insert(number.end(), cells, method.tree().first_element() + element);
  }
  std::vector<VtkCells> const blocks{subcells(problem.dimension, problem.scheme.degree, u.extent_int(0))};
  std::vector<VtkField> const cell_data{{"alpha", alpha}, {"level", level}, {"element", number}};
  Communicator const& ranks = method.tree().communicator();
  if (examples::writes_one_vtu(ranks, path))
    return write_vtu(path, 3, coordinates, blocks, point_data, cell_data);
  write_pvtu(ranks, examples::pvtu_path(path), 3, coordinates, blocks, point_data, cell_data);
}
}  // namespace trowel::dg_program
