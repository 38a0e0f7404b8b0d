#include <timing/timing.hpp>
#include <tour/tour.hpp>
#include <trowel/fields.hpp>
#include <trowel/materials.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace trowel::tour {
namespace {
/// The share of a View's values that are not `expected`.
template <class View>
double share_unlike(Queue const& queue, View const& view, typename View::value_type const& expected) {
  auto const values = to_host(queue, view);
  return 1 - 1.0 * std::count(values.begin(), values.end(), expected) / values.size();
}

KOKKOS_INLINE_FUNCTION double density_of(int environment, int cell) {
  return 1 + environment + cell % 16 / 16.0;
}

/// The averages from plain lists, with one entry for each environment of each cell.
std::vector<double> reference_averages(Composition const& composition, std::size_t& entries) {
  std::vector<std::int64_t> offsets = {0};
  std::vector<double> fractions, densities;
  for (int cell = 0; cell < composition.lists.cells(); ++cell) {
    auto const add = [&](int environment, double fraction) {
      if (fraction == 0) return;
      fractions.push_back(fraction);
      densities.push_back(density_of(environment, cell));
    };
    add(composition.group_of_cell[cell], 1 - composition.inclusion_fraction[cell]);
    add(composition.inclusion(), composition.inclusion_fraction[cell]);
    offsets.push_back(static_cast<std::int64_t>(fractions.size()));
  }
  entries = fractions.size();
  return reference::weighted_cell_sums(offsets, fractions, densities);
}

void average(Queue const& queue, MaterialMap const& map, FieldView<double> fraction,
             FieldView<double> density, Span<double> mean) {
  for_each(
      queue, "trowel::tour::average", map.cells(), KOKKOS_LAMBDA(MixedCell cell) {
        double sum = 0;
        for (Slot const slot : cell.environments()) sum += fraction(slot) * density(slot);
        mean(cell.index()) = sum;
      });
}
}  // namespace

MaterialMap make_material_map(Queue const& queue, Composition const& composition) {
  std::vector<Environment> environments;
  for (std::string const& name : composition.group_names) environments.push_back({name, {name}});
  environments.push_back({"inclusion", {"core", "shell"}});
  CsrArrays const lists{to_device(queue, "trowel::tour::offsets", composition.lists.offsets),
                        to_device(queue, "trowel::tour::materials", composition.lists.materials)};
  return {queue, lists, environments};
}

KernelReport fill_eleven_variables(Queue const& queue, MaterialMap& map, int nodes) {
  auto const kind = allocate<int>(queue, "trowel::tour::kind", map.cell_count());
  auto const volume = allocate<double>(queue, "trowel::tour::volume", map.cell_count());
  auto const mass = allocate<double>(queue, "trowel::tour::mass", nodes);
  auto const velocity = allocate<Real3>(queue, "trowel::tour::velocity", nodes);
  std::vector<Field<double>> fields;
  for (char const* name :
       {"fraction", "density", "pressure", "energy", "temperature", "sound_speed", "gamma"}) {
    fields.push_back(map.make_field<double>(fmt::format("trowel::tour::{}", name)));
  }

  Real3 const wind{1, 2, 3};
  auto const fill_all = [&] {
    fill(queue, {{kind, 1},
                 {volume, 0.5},
                 {mass, 1.5},
                 {velocity, wind},
                 {fields[0], 1},
                 {fields[1], 2},
                 {fields[2], 3},
                 {fields[3], 4},
                 {fields[4], 5},
                 {fields[5], 6},
                 {fields[6], 7}});
  };

  std::size_t const slots = fields[0].values().size();
  KernelReport report{"fill", fmt::format("11 variables; {} values in a material field", slots)};
  report.seconds = timing::seconds_per_call(queue, fill_all);
  report.bytes = 12.0 * map.cell_count() + 32.0 * nodes + 8.0 * fields.size() * slots;
  report.max_error = std::max({share_unlike(queue, kind, 1), share_unlike(queue, volume, 0.5),
                               share_unlike(queue, mass, 1.5), share_unlike(queue, velocity, wind)});
  for (std::size_t k = 0; k < fields.size(); ++k) {
    report.max_error = std::max(report.max_error, share_unlike(queue, fields[k].values(), k + 1.0));
  }
  return report;
}

KernelReport average_over_environments(Queue const& queue, MaterialMap& map, Composition const& composition) {
  auto const fraction_field = map.make_field<double>("trowel::tour::fraction");
  auto const density_field = map.make_field<double>("trowel::tour::density");
  auto const fraction = fraction_field.view(), density = density_field.view();
  auto const in_ball = to_device(queue, "trowel::tour::in_ball", composition.inclusion_fraction);
  int const inclusion = composition.inclusion();
  for_each(
      queue, "trowel::tour::set_environments", map.environments(), KOKKOS_LAMBDA(Slot slot) {
        fraction(slot) = slot.environment() == inclusion ? in_ball(slot.cell()) : 1 - in_ball(slot.cell());
        density(slot) = density_of(slot.environment(), slot.cell());
      });

  auto const mean = allocate<double>(queue, "trowel::tour::mean", map.cell_count());
  KernelReport report{"cell_average", fmt::format("{} environments; {} mixed cells", map.environment_count(),
                                                  composition.mixed_cells())};
  report.seconds = timing::seconds_per_call(queue, [&] { average(queue, map, fraction, density, mean); });
  std::size_t entries = 0;
  report.max_error =
      reference::relative_error(to_host(queue, mean), reference_averages(composition, entries));
  report.bytes = 16.0 * entries + 12.0 * map.cell_count();
  return report;
}
}  // namespace trowel::tour
