// The cost of making and of changing a map.
#include "checks.hpp"

namespace trowel::bench {
namespace {
/// Workload M's four fields. The reserve is that of a map whose updates have reached a steady state.
Job build_map(Queue const& queue, Mixtures const& mixtures) {
  auto const map = make_map(queue, mixtures);
  std::vector<Field<double>> fields;
  for (char const* name : {"fraction", "density", "temperature", "pressure"})
    fields.push_back(map->make_field<double>(name));
  CsrArrays const composition = map->composition(queue);
  MaterialMemory const built = map->memory();
  auto const change =
      to_device<CellMaterial>(queue, "trowel::bench::change", {{0, (mixtures(0).materials[0] + 1) % 50}});
  for (int cycle = 0; cycle < 2; ++cycle) {
    map->update(queue, {change, {}});
    map->update(queue, {{}, change});
  }
  require_error_within(
      std::abs(count_entries(MaterialMap(queue, composition, map->definition())) - count_entries(*map)), 0);
  return {[=] { MaterialMap const rebuilt(queue, composition, map->definition()); },
          0,
          1.0 * mixtures.cells,
          0,
          {{"MB", (built.indices + built.fields + built.reserve) * 1e-6},
           {"reserve_MB", map->memory().reserve * 1e-6}}};
}

CompactStorage eight_fields(Queue const& queue, std::int64_t cells) {
  CompactStorage storage(queue, {Mixtures::random, cells}, false);
  for (int f = 1; f < 8; ++f) storage.field(queue, Quantity::density);
  return storage;
}

/// In every hundredth cell a material enters if it is pure, and leaves if it is mixed. The next call undoes
/// that.
Job update_fields(Queue const& queue, std::int64_t cells) {
  CompactStorage const storage = eight_fields(queue, cells);
  std::vector<CellMaterial> entering, leaving;
  for (int cell = 0; cell < cells; cell += 100) {
    Mixture const mixture = storage.mixtures(cell);
    if (mixture.count == 1) entering.push_back({cell, (mixture.materials[0] + 1) % 50});
    if (mixture.count > 1) leaving.push_back({cell, mixture.materials[0]});
  }
  auto const changes =
      std::make_shared<MaterialChanges>(MaterialChanges{to_device(queue, "trowel::bench::entering", entering),
                                                        to_device(queue, "trowel::bench::leaving", leaving)});
  auto const call = [=] {
    storage.map->update(queue, *changes);
    std::swap(changes->entering, changes->leaving);
  };
  for (int warming = 0; warming < 4; ++warming) call();
  require_values(queue, storage, storage.fields.back().view(), true,
                 in_parts([](StartCell const& start, int k) {
                   bool const has_returned = start.cell % 100 == 0 && start.mixture.count > 1 && k == 0;
                   return has_returned ? 0 : start(Quantity::density, k);
                 }));
  return {call, 0, 1.0 * cells};
}

/// What an update is measured against: one fused copy of the same fields.
Job copy_fields(Queue const& queue, std::int64_t cells) {
  CompactStorage storage = eight_fields(queue, cells);
  std::vector<CopyItem> items;
  for (int f = 0; f < 8; ++f) {
    storage.field(queue, Quantity::zero);
    items.emplace_back(storage.fields[f], storage.fields.back());
  }
  copy(queue, items);
  require_values(queue, storage, storage.fields.back().view(), true,
                 in_parts([](StartCell const& start, int k) { return start(Quantity::density, k); }));
  return {[=] { copy(queue, items); }, 128.0 * storage.map->materials().size(), 1.0 * cells};
}

Registration const update_benchmarks([] {
  auto const add_build = [](char const* name, Mixtures::Problem problem, std::int64_t cells) {
    add(name, cells, [=](Queue const& queue, std::int64_t size) {
      return build_map(queue, {problem, size});
    });
  };
  add_build("materials/build_geometric/trowel", Mixtures::geometric, 1'000'000);
  add("materials/update_small/trowel", 10'000, update_fields);
  for (std::int64_t cells : {1'000'000, 10'000'000}) {
    add_build("materials/build_random/trowel", Mixtures::random, cells);
    add("materials/update/trowel", cells, update_fields);
    add("materials/update/copy", cells, copy_fields);
  }
});
}  // namespace
}  // namespace trowel::bench
