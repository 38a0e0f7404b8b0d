// Makes the map and the fields, and paints the problem's regions into them.
#include <hydro/flow.hpp>
#include <trowel/fields/fill.hpp>

#include <fmt/format.h>

namespace trowel::hydro {
namespace {
/// No material needs another's company here, so each is an environment of its own.
std::vector<Environment> environments_of(std::vector<Material> const& materials) {
  std::vector<Environment> environments;
  environments.reserve(materials.size());
  for (Material const& material : materials) environments.push_back({material.name, {material.name}});
  return environments;
}

std::vector<double> gammas_of(std::vector<Material> const& materials) {
  std::vector<double> gammas;
  gammas.reserve(materials.size());
  for (Material const& material : materials) gammas.push_back(material.gamma);
  return gammas;
}

Group own_cells_of(Queue const& queue, Grid const& grid) {
  std::vector<int> cells;
  cells.reserve(grid.cell_count());
  for (int cell = 0; cell < grid.cell_count(); ++cell) {
    if (!grid.is_ghost(cell)) cells.push_back(cell);
  }
  return {queue, grid.cell_count(), to_device(queue, "trowel::hydro::own_cells", cells)};
}

/// Looks at four points along each axis of a cell, so that a region can fill a part of it.
struct Sampler {
  Grid grid;
  int dimension;
  Span<Region const> regions;

  KOKKOS_FUNCTION int samples() const { return 1 << 2 * dimension; }

  KOKKOS_FUNCTION Real3 point(int cell, int sample) const {
    Real3 place;
    for (int d = 0; d < dimension; ++d, sample /= 4) {
      place[d] = grid.axes[d].coordinate(cell, (sample % 4 + 0.5) / 4);
    }
    return place;
  }

  /// The last region that holds the point, or -1.
  KOKKOS_FUNCTION int region_at(Real3 const& place) const {
    int region = static_cast<int>(regions.size()) - 1;
    while (region >= 0 && !regions(region).contains(place)) --region;
    return region;
  }
};

void check_regions(Queue const& queue, Problem const& problem, Flow const& flow, Sampler const& sampler) {
  auto const seen = to_device(queue, "trowel::hydro::seen", std::vector<int>(problem.regions.size() + 1));
  for_each(
      queue, "trowel::hydro::check_regions", flow.own_cells(), KOKKOS_LAMBDA(MixedCell const& cell) {
        for (int sample = 0; sample < sampler.samples(); ++sample) {
          int& flag = seen(sampler.region_at(sampler.point(cell.index(), sample)) + 1);
          if (flag == 0) Kokkos::atomic_fetch_or(&flag, 1);
        }
      });
  std::vector<int> const flags = to_host(queue, seen);
  auto const shows = [&](std::size_t flag) { return flow.ranks.max(flags[flag]) > 0; };
  if (shows(0)) {
    throw ParseError(
        problem.source, 0,
        "regions: part of the domain lies in none; a first one without box or ball fills it all");
  }
  for (std::size_t r = 0; r < problem.regions.size(); ++r) {
    if (shows(r + 1)) continue;
    char const* const cause = "it is outside the domain, under later regions, or too small for these cells";
    throw ParseError(problem.source, 0, fmt::format("regions[{}]: does not show: {}", r, cause));
  }
}

void place_materials(Queue const& queue, Sampler const& sampler, MaterialMap& map) {
  map.update_where(
      queue, KOKKOS_LAMBDA(MixedCell const& cell, int material) {
        if (sampler.grid.is_ghost(cell.index())) return false;
        for (int sample = 0; sample < sampler.samples(); ++sample) {
          int const region = sampler.region_at(sampler.point(cell.index(), sample));
          if (sampler.regions(region).material == material) return true;
        }
        return false;
      });
}

void paint_states(Queue const& queue, Sampler const& sampler, Flow& flow) {
  auto const fraction = flow.fraction.view(), mass = flow.mass.view();
  auto const gamma = flow.gamma;
  auto const bulk = flow.bulk;
  auto const gas = flow.gas;
  for_each(
      queue, "trowel::hydro::paint", flow.own_cells(), KOKKOS_LAMBDA(MixedCell const& cell) {
        int const c = cell.index();
        double const weight = 1.0 / sampler.samples();
        Bulk sum;
        for (int sample = 0; sample < sampler.samples(); ++sample) {
          Real3 const point = sampler.point(c, sample);
          Region const& region = sampler.regions(sampler.region_at(point));
          Primitive const state = region.state_at(point);
          Slot const s = cell.find_material(region.material);
          fraction(s) += weight;
          mass(s) += weight * state.density;
          sum.add(weight, bulk_of(state, gamma(region.material), 1, state.density));
        }
        bulk(c) = sum;
        gas(c) = mix(cell, fraction, mass, gamma, sum, 1);
      });
}
}  // namespace

Flow::Flow(Queue const& queue, Communicator const& communicator, Problem const& problem)
    : ranks(communicator),
      partition(problem.grid, ranks.size()),
      grid(partition.block(ranks.rank())),
      materials(problem.materials),
      gamma(to_device(queue, "trowel::hydro::gamma", gammas_of(materials))),
      bulk(allocate<Bulk>(queue, "trowel::hydro::bulk", grid.cell_count())),
      gas(allocate<Gas>(queue, "trowel::hydro::gas", grid.cell_count())),
      edges(allocate_view<decltype(edges)>(queue, "trowel::hydro::edges", grid.cell_count())),
      shifts(allocate_view<decltype(shifts)>(queue, "trowel::hydro::shifts", grid.cell_count())),
      outflow(allocate_view<decltype(outflow)>(queue, "trowel::hydro::outflow", grid.cell_count())),
      map(queue, grid.cell_count(), environments_of(materials)),
      fraction(map.make_field<double>("trowel::hydro::fraction")),
      mass(map.make_field<double>("trowel::hydro::mass")),
      pieces(map.make_field<Pieces>("trowel::hydro::pieces")),
      own(own_cells_of(queue, grid)),
      ghosts(queue, ranks, grid.cell_count(), partition.ghosts(ranks.rank())) {
  fill(queue, {{bulk, Bulk{}}});  // No step sets the ghosts', but they are copied to the host with the rest.
  for (int axis = 0; axis < grid.dimension; ++axis) {
    ghosts_along.emplace_back(queue, ranks, grid.cell_count(), partition.ghosts(ranks.rank(), axis));
  }
}

Flow start_flow(Queue const& queue, Communicator const& ranks, Problem const& problem) {
  Flow flow(queue, ranks, problem);
  Sampler const sampler{flow.grid, problem.dimension,
                        to_device(queue, "trowel::hydro::regions", problem.regions)};
  check_regions(queue, problem, flow, sampler);
  place_materials(queue, sampler, flow.map);
  paint_states(queue, sampler, flow);
  flow.ghosts.exchange(queue, flow.map, {flow.fraction, flow.gas});
  queue.fence();
  return flow;
}
}  // namespace trowel::hydro
