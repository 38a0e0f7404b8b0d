#include <hydro/output.hpp>
#include <trowel/core/output_file.hpp>
#include <trowel/io/vtu.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace trowel::hydro {
namespace {
/// One material's values in all cells, with 0 where it is absent.
std::vector<double> in_all_cells(Queue const& queue, Flow const& flow, Field<double> const& field,
                                 int material) {
  auto const all = allocate<double>(queue, "all cells", flow.grid.cell_count());
  auto const values = field.view();
  fill(queue, {{all, 0}});
  for_each(
      queue, "hydro::spread", flow.map.material(material),
      KOKKOS_LAMBDA(Slot s) { all(s.cell()) = values(s); });
  return to_host(queue, all);
}

/// Kahan's sum: a plain one would blur the drift that it is to measure.
double sum_of(std::vector<double> const& values) {
  double sum = 0, lost = 0;
  for (double const value : values) {
    double const term = value - lost, next = sum + term;
    lost = (next - sum) - term;
    sum = next;
  }
  return sum;
}

template <class Item, class Function>
std::vector<double> column_of(std::vector<Item> const& items, Function const& pick) {
  std::vector<double> column(items.size());
  std::transform(items.begin(), items.end(), column.begin(), pick);
  return column;
}

/// The grid's nodes, with x fastest.
std::vector<double> node_coordinates(Grid const& grid) {
  std::size_t nodes = 1;
  for (int d = 0; d < grid.dimension; ++d) nodes *= grid.axes[d].cells + std::size_t{1};
  std::vector<double> coordinates;
  for (std::size_t node = 0; node < nodes; ++node) {
    std::size_t digits = node;
    for (int d = 0; d < grid.dimension; ++d) {
      Axis const& axis = grid.axes[d];
      coordinates.push_back(axis.origin + axis.spacing * (digits % (axis.cells + 1)));
      digits /= axis.cells + 1;
    }
  }
  return coordinates;
}

VtkCells cell_corners(Grid const& grid) {
  // In VTK's order, a line's and a quadrilateral's corners are the first of a hexahedron's.
  constexpr int corners[8][3] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0},
                                 {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}};
  constexpr VtkType types[3] = {VtkType::line, VtkType::quadrilateral, VtkType::hexahedron};
  VtkCells block{types[grid.dimension - 1], 1 << grid.dimension, {}};
  for (int cell = 0; cell < grid.cell_count(); ++cell) {
    for (int corner = 0; corner < block.points_per_cell; ++corner) {
      int node = 0;
      for (int d = grid.dimension - 1; d >= 0; --d) {
        node = node * (grid.axes[d].cells + 1) + grid.axes[d].position(cell) + corners[corner][d];
      }
      block.points.push_back(node);
    }
  }
  return block;
}
}  // namespace

Totals sum_totals(Queue const& queue, Flow const& flow) {
  double const volume = flow.grid.cell_volume();
  Totals totals;
  totals.energy =
      volume * sum_of(column_of(to_host(queue, flow.bulk), [](Bulk const& b) { return b.energy; }));
  for (int m = 0; m < flow.map.material_count(); ++m) {
    totals.materials.push_back({flow.map.material(m).size(),
                                volume * sum_of(in_all_cells(queue, flow, flow.fraction, m)),
                                volume * sum_of(in_all_cells(queue, flow, flow.mass, m))});
    totals.mass += totals.materials.back().mass;
  }
  reduce(
      queue, "hydro::count_mixed", flow.map.cells(),
      KOKKOS_LAMBDA(MixedCell const& cell, int& count) { count += cell.is_mixed(); }, totals.mixed_cells);
  return totals;
}

void write_profile(Queue const& queue, Flow const& flow, std::string const& path) {
  auto const& [x, y, z] = flow.grid.axes;
  std::vector<Gas> const gas = to_host(queue, flow.gas);
  int const first = y.cells / 2 * y.stride + z.cells / 2 * z.stride;
  OutputFile file(path);
  file.write("x,density,velocity,pressure\n");
  for (int c = first; c < first + x.cells; ++c) {
    file.write(fmt::format("{},{},{},{}\n", x.coordinate(c, 0.5), gas[c].density, gas[c].velocity.x,
                           gas[c].pressure));
  }
  file.commit();
}

void write_fields(Queue const& queue, Flow const& flow, std::string const& path) {
  std::vector<Gas> const gas = to_host(queue, flow.gas);
  std::vector<double> const density = column_of(gas, [](Gas const&g) { return g.density; }),
                            pressure = column_of(gas, [](Gas const&g) { return g.pressure; });
  std::vector<double> velocity;
  for (Gas const& g : gas) velocity.insert(velocity.end(), {g.velocity.x, g.velocity.y, g.velocity.z});
  std::vector<VtkField> fields{{"density", density}, {"velocity", velocity, 3}, {"pressure", pressure}};

  std::vector<std::vector<double>> fractions(flow.materials.size());
  for (int m = 0; m < flow.map.material_count(); ++m) {
    fractions[m] = in_all_cells(queue, flow, flow.fraction, m);
    fields.emplace_back("fraction_" + flow.materials[m].name, fractions[m]);
  }
  write_vtu(path, flow.grid.dimension, node_coordinates(flow.grid), {cell_corners(flow.grid)}, {}, fields);
}
}  // namespace trowel::hydro
