// Makes the map and the fields, and paints the problem's regions into them.
#include <hydro/flow.hpp>

#include <fmt/core.h>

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

void check_regions(Queue const& queue, Problem const& problem, CellRange const& cells,
                   Sampler const& sampler) {
  auto const seen = to_device(queue, "seen", std::vector<int>(problem.regions.size() + 1));
  for_each(
      queue, "hydro::check_regions", cells, KOKKOS_LAMBDA(MixedCell const& cell) {
        for (int sample = 0; sample < sampler.samples(); ++sample) {
          int& flag = seen(sampler.region_at(sampler.point(cell.index(), sample)) + 1);
          if (flag == 0) Kokkos::atomic_fetch_or(&flag, 1);
        }
      });
  std::vector<int> const flags = to_host(queue, seen);
  if (flags[0] != 0) {
    throw ParseError(
        problem.source, 0,
        "regions: part of the domain lies in none; a first one without box or ball fills it all");
  }
  for (std::size_t r = 0; r < problem.regions.size(); ++r) {
    if (flags[r + 1] != 0) continue;
    char const* const cause = "it is outside the domain, under later regions, or too small for these cells";
    throw ParseError(problem.source, 0, fmt::format("regions[{}]: does not show: {}", r, cause));
  }
}

void place_materials(Queue const& queue, Sampler const& sampler, MaterialMap& map) {
  map.update_where(
      queue, KOKKOS_LAMBDA(MixedCell const& cell, int material) {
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
      queue, "hydro::paint", flow.map.cells(), KOKKOS_LAMBDA(MixedCell const& cell) {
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

Flow::Flow(Queue const& queue, Problem const& problem)
    : grid(problem.grid),
      materials(problem.materials),
      gamma(to_device(queue, "gamma", gammas_of(materials))),
      sides(allocate_view<decltype(sides)>(queue, "sides", grid.cell_count())),
      bulk(allocate<Bulk>(queue, "bulk", grid.cell_count())),
      gas(allocate<Gas>(queue, "gas", grid.cell_count())),
      map(queue, grid.cell_count(), environments_of(materials)),
      fraction(map.make_field<double>("fraction")),
      mass(map.make_field<double>("mass")),
      pieces(map.make_field<Pieces>("pieces")) {}

Flow start_flow(Queue const& queue, Problem const& problem) {
  Flow flow(queue, problem);
  Sampler const sampler{problem.grid, problem.dimension, to_device(queue, "regions", problem.regions)};
  check_regions(queue, problem, flow.map.cells(), sampler);
  place_materials(queue, sampler, flow.map);
  paint_states(queue, sampler, flow);
  queue.fence();
  return flow;
}
}  // namespace trowel::hydro
