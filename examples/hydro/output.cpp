#include <common/ranks.hpp>
#include <hydro/output.hpp>
#include <trowel/core/output_file.hpp>
#include <trowel/distributed.hpp>
#include <trowel/io/pvtu.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace trowel::hydro {
namespace {
/// The values of this rank's own cells.
template <class T>
std::vector<T> without_ghosts(Queue const& queue, Flow const& flow, Span<T> const& per_cell) {
  std::vector<T> values = to_host(queue, per_cell);
  std::size_t kept = 0;
  for (int const cell : to_host(queue, flow.own.indices())) values[kept++] = values[cell];
  values.resize(kept);
  return values;
}

/// One material's values in this rank's own cells, with 0 where it is absent.
std::vector<double> in_all_cells(Queue const& queue, Flow const& flow, Field<double> const& field,
                                 int material) {
  auto const all = allocate<double>(queue, "trowel::hydro::all_cells", flow.grid.cell_count());
  spread(queue, flow.map.material(material), field, all);
  return without_ghosts(queue, flow, all);
}

Grid without_ghosts(Grid grid) {
  int stride = 1;
  for (Axis& axis : grid.axes) {
    axis.first += axis.ends[0] == Boundary::ghosts;
    axis.cells -= static_cast<int>(std::count(axis.ends, axis.ends + 2, Boundary::ghosts));
    axis.stride = std::exchange(stride, stride * axis.cells);
  }
  return grid;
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
  std::size_t nodes = grid.cell_count() > 0 ? 1 : 0;
  for (int d = 0; d < grid.dimension; ++d) nodes *= grid.axes[d].cells + std::size_t{1};
  std::vector<double> coordinates;
  for (std::size_t node = 0; node < nodes; ++node) {
    std::size_t digits = node;
    for (int d = 0; d < grid.dimension; ++d) {
      Axis const& axis = grid.axes[d];
      coordinates.push_back(axis.origin + axis.spacing * (axis.first + digits % (axis.cells + 1)));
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
  auto const integral = [&](std::vector<double> const& values) {
    return flow.grid.cell_volume() * flow.ranks.sum(sum_of(values));
  };
  Totals totals;
  totals.energy =
      integral(column_of(without_ghosts(queue, flow, flow.bulk), [](Bulk const& b) { return b.energy; }));
  for (int m = 0; m < flow.map.material_count(); ++m) {
    std::vector<double> const fractions = in_all_cells(queue, flow, flow.fraction, m);
    std::int64_t const cells =
        std::count_if(fractions.begin(), fractions.end(), [](double f) { return f > 0; });
    totals.materials.push_back(
        {flow.ranks.sum(cells), integral(fractions), integral(in_all_cells(queue, flow, flow.mass, m))});
    totals.mass += totals.materials.back().mass;
  }
  reduce(
      queue, "trowel::hydro::count_mixed", flow.own_cells(),
      KOKKOS_LAMBDA(MixedCell const& cell, std::int64_t& count) { count += cell.is_mixed(); },
      totals.mixed_cells);
  totals.mixed_cells = flow.ranks.sum(totals.mixed_cells);
  return totals;
}

void write_profile(Queue const& queue, Flow const& flow, Grid const& whole, std::string const& path) {
  Grid const grid = without_ghosts(flow.grid);
  auto const& [x, y, z] = grid.axes;
  int const j = whole.axes[1].cells / 2 - y.first, k = whole.axes[2].cells / 2 - z.first;
  std::vector<double> part;
  if (j >= 0 && j < y.cells && k >= 0 && k < z.cells) {
    std::vector<Gas> const gas = without_ghosts(queue, flow, flow.gas);
    for (int i = 0; i < x.cells; ++i) {
      Gas const& g = gas[i + j * y.stride + k * z.stride];
      part.insert(part.end(), {x.coordinate(i, 0.5), g.density, g.velocity.x, g.pressure});
    }
  }
  // The ranks along the row are in the order of x.
  auto gather = DistributedScatter::to_zero(queue, flow.ranks, part.size());
  auto const gathered = allocate<double>(queue, "trowel::hydro::profile", gather.to_extent());
  gather.forward(queue, to_device(queue, "trowel::hydro::profile_part", part), gathered);
  std::vector<double> const row = to_host(queue, gathered);
  if (flow.ranks.rank() > 0) return;

  OutputFile file(path);
  file.write("x,density,velocity,pressure\n");
  for (std::size_t i = 0; i < row.size(); i += 4) {
    file.write(fmt::format("{},{},{},{}\n", row[i], row[i + 1], row[i + 2], row[i + 3]));
  }
  file.commit();
}

void write_fields(Queue const& queue, Flow const& flow, std::string const& path) {
  std::vector<Gas> const gas = without_ghosts(queue, flow, flow.gas);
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
  Grid const grid = without_ghosts(flow.grid);
  if (examples::writes_one_vtu(flow.ranks, path)) {
    write_vtu(path, grid.dimension, node_coordinates(grid), {cell_corners(grid)}, {}, fields);
  } else {
    write_pvtu(flow.ranks, examples::pvtu_path(path), grid.dimension, node_coordinates(grid),
               {cell_corners(grid)}, {}, fields);
  }
}
}  // namespace trowel::hydro
