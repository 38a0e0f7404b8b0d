#include <materials/tables.hpp>

#include <algorithm>

namespace trowel::test {
struct CountMaterials {
  KOKKOS_FUNCTION void operator()(MixedCell cell, int& count) const { count += cell.material_count(); }
};

struct LargestValue {
  FieldView<double> field;

  KOKKOS_FUNCTION void operator()(Slot slot, double& largest) const {
    largest = math::max(largest, field(slot));
  }
};

namespace {
class MaterialOperations : public testing::Test {
 protected:
  static constexpr int cells = 1003, environments = 4, materials = 7, row = 1 + environments + materials;

  MaterialOperations() {
    write_table(queue, map, field, table);
    write_table(queue, map, species, table);
    write_table(queue, map, coarse, table);
    for (auto* each : {&model, &coarse_model}) {
      each->assign(lists);
      each->write(table);
    }
    table = model.read();
  }

  double& material_value(int cell, int material) { return table[cell * row + 1 + environments + material]; }

  /// Expects the fields with materials to hold `table`, where a finer value prevails in a shared slot.
  void expect_table() {
    model.write(table);
    EXPECT_EQ(read_table(queue, map, field), model.read());
    EXPECT_EQ(read_table(queue, map, species), model.read());
  }

  Queue queue = Queue::independent();
  reference::Random random{7};
  std::vector<int> owners = environment_of_materials(nested_environments());
  reference::MaterialLists lists = reference::random_material_lists(random, cells, materials, 5);
  MaterialMap map{queue, on_device(queue, lists), nested_environments()};
  Field<double> field = map.make_field<double>("test::field");
  Field<short*> species = map.make_array_field<short>("test::species", 3);
  Field<double> coarse = map.make_field<double>("test::coarse", 0, Level::environment);
  std::vector<double> table = random_table(random, map);
  reference::MaterialModel model{owners, cells, 0, true}, coarse_model{owners, cells, 0, false};
};

TEST_F(MaterialOperations, fill_sets_one_material) {
  expect_warm_call(queue, 1, [&] { fill(queue, map.material(1), field, 4); });
  fill(queue, map.material(1), species, 4.0);
  for (int cell = 0; cell < cells; ++cell) material_value(cell, 1) = 4;
  expect_table();
}

TEST_F(MaterialOperations, fill_sets_one_level) {
  fill(queue, map.environments(), field, 4);
  auto const seen = read_table(queue, map, field);
  for (int cell = 0; cell < cells; ++cell) {
    std::vector<int> count(environments);
    for (int m : lists.of_cell(cell)) ++count[owners[m]];
    for (int m : lists.of_cell(cell)) {
      table[cell * row + 1 + owners[m]] = 4;
      if (count[owners[m]] == 1) material_value(cell, m) = 4;
    }
  }
  model.write(table);
  EXPECT_EQ(seen, model.read());
}

TEST_F(MaterialOperations, a_group_fill_includes_the_partial_values_of_its_cells) {
  auto const members = random.indices(300, cells);
  Group const group(queue, cells, to_device(queue, "test::members", members));
  expect_warm_call(queue, 1, [&] { fill(queue, group, {{field, 4}, {species, 4}, {coarse, 4}}); });
  auto coarse_table = coarse_model.read();
  for (int cell : members) {
    for (auto* each : {&table, &coarse_table}) std::fill_n(each->begin() + cell * row, row, 4);
  }
  expect_table();
  coarse_model.write(coarse_table);
  EXPECT_EQ(read_table(queue, map, coarse), coarse_model.read());
}

TEST_F(MaterialOperations, copy_to_parts_gives_each_part_the_value_of_its_cell) {
  expect_warm_call(queue, 1, [&] { copy_to_parts(queue, field); });
  copy_to_parts(queue, species);
  for (int cell = 0; cell < cells; ++cell)
    std::fill_n(table.begin() + cell * row + 1, row - 1, table[cell * row]);
  expect_table();
}

TEST_F(MaterialOperations, average_to_cells_weighs_by_materials) {
  auto const weight = map.make_field<double>("test::weight");
  auto weights = random.reals(table.size(), 1, 2);
  std::fill_n(weights.begin(), 100 * row, 0);
  write_table(queue, map, weight, weights);
  expect_warm_call(queue, 1, [&] { average_to_cells(queue, weight, field); });
  average_to_cells(queue, weight, coarse);

  auto coarse_table = coarse_model.read();
  for (int cell = 0; cell < cells; ++cell) {
    // Without weights, materials count alike within an environment, and so do environments within a cell.
    std::vector<double> share(environments), sum(environments);
    for (int m : lists.of_cell(cell)) {
      double const w = cell < 100 ? 1 : weights[cell * row + 1 + environments + m];
      share[owners[m]] += w;
      sum[owners[m]] += w * material_value(cell, m);
    }
    double total = 0, mean = 0, coarse_mean = 0;
    for (int e = 0; e < environments; ++e) {
      if (share[e] == 0) continue;
      double const w = cell < 100 ? 1 : share[e];
      total += w;
      mean += w * (table[cell * row + 1 + e] = sum[e] / share[e]);
      coarse_mean += w * coarse_table[cell * row + 1 + e];
    }
    if (total == 0) continue;
    table[cell * row] = mean / total;
    coarse_table[cell * row] = coarse_mean / total;
  }
  EXPECT_LE(reference::relative_error(read_table(queue, map, field), table), 1e-15);
  EXPECT_LE(reference::relative_error(read_table(queue, map, coarse), coarse_table), 1e-15);
}

TEST_F(MaterialOperations, packed_views_restart_a_map_and_its_fields) {
  MaterialMap restarted(queue, map.composition(queue), map.definition());
  auto const restored = restarted.make_array_field<short>("test::restored", 3);
  copy(queue, {{species.cell_values(), restored.cell_values()}});
  for (int id = 0; id < environments + materials; ++id) {
    auto const list = [&](MaterialMap const& of) {
      return id < environments ? of.environment(id) : of.material(id - environments);
    };
    int const size = list(map).size();
    auto const packed =
        allocate_view<Kokkos::View<short**, Kokkos::LayoutLeft>>(queue, "test::packed", size, 3);
    auto const packed_cells = allocate<int>(queue, "test::cells", size);
    expect_warm_call(queue, 1, [&] { pack(queue, list(map), species, packed); });
    pack_cells(queue, list(map), packed_cells);
    auto const values = to_host(queue, packed);
    auto const where = to_host(queue, packed_cells);
    for (int i = 0; i < 3 * size; ++i) ASSERT_EQ(values[i], table[where[i % size] * row + 1 + id]);
    unpack(queue, list(restarted), packed, restored);
  }
  EXPECT_EQ(read_table(queue, restarted, restored), table);
}

TEST_F(MaterialOperations, spread_gives_a_constituent_a_value_in_every_cell) {
  auto const dense = allocate_view<Kokkos::View<short**, Kokkos::LayoutLeft>>(queue, "test::dense", cells, 3);
  for (int id = 0; id < environments + materials; ++id) {
    SlotList const list = id < environments ? map.environment(id) : map.material(id - environments);
    expect_warm_call(queue, 2, [&] { spread(queue, list, species, dense, -1); });
    auto const values = to_host(queue, dense);
    for (int i = 0; i < 3 * cells; ++i) ASSERT_EQ(values[i], table[i % cells * row + 1 + id]);
  }
  expect_refusal([&] { spread(queue, map.material(0), field, allocate<double>(queue, "test::short", 2)); },
                 {"trowel::spread", "2 x 1", "1003 x 1"});
  expect_refusal([&] { spread(queue, map.material(0), field, field.cell_values()); },
                 {"overlaps", "test::field"});
  expect_table();
}

TEST_F(MaterialOperations, copy_takes_fields_with_all_their_levels) {
  auto const saved = map.make_field<double>("test::saved");
  auto const flat = allocate<double>(queue, "test::flat", field.values().size());
  copy(queue, {{field, saved}, {field, flat}});
  EXPECT_EQ(read_table(queue, map, saved), table);
  EXPECT_EQ(to_host(queue, flat), to_host(queue, field.values()));
  expect_refusal([&] { copy(queue, {{field, coarse}}); }, {"test::field", "test::coarse"});

  std::vector<CopyItem> const kept = {{field, flat}};
  map.remesh(queue, Span<int const>());
  expect_refusal([&] { copy(queue, kept); }, {"item 0", "(0)"});
}

TEST_F(MaterialOperations, reduce_takes_scalars_views_and_reducers) {
  int count = 0;
  reduce(queue, "test::count", map.cells(), CountMaterials{}, count);
  EXPECT_EQ(count, static_cast<int>(lists.materials.size()));

  auto const members = random.indices(300, cells);
  Group const group(queue, cells, to_device(queue, "test::members", members));
  auto const on_queue = allocate_view<Kokkos::View<int>>(queue, "test::count");
  expect_warm_call(queue, 1,
                   [&] { reduce(queue, "test::count", map.cells(group), CountMaterials{}, on_queue); });
  count = 0;
  for (int cell : members) count += static_cast<int>(lists.of_cell(cell).size());
  EXPECT_EQ(to_host(queue, on_queue)[0], count);

  double largest = 0, expected = 0;
  fill(queue, {{field.cell_values(), 1e9}});
  reduce(queue, "test::largest", map.materials().mixed(), LargestValue{field.view()},
         Kokkos::Max<double>(largest));
  for (int cell = 0; cell < cells; ++cell) {
    for (int m = 0; m < materials && lists.of_cell(cell).size() > 1; ++m)
      expected = std::max(expected, material_value(cell, m));
  }
  EXPECT_EQ(largest, expected);
}

TEST_F(MaterialOperations, refuse_fields_and_views_that_do_not_fit) {
  MaterialMap other(queue, cells, nested_environments());
  Group const short_group(queue, cells - 1, {});
  auto const packed = allocate<double>(queue, "test::packed", 2);
  expect_refusal([&] { fill(queue, other.material(0), field, 1); }, {"test::field", "another map"});
  expect_refusal([&] { fill(queue, map.material(0), coarse, 1); },
                 {"test::coarse", "no values for materials"});
  expect_refusal([&] { fill(queue, map.material(0), species, 0.5); }, {"test::species", "0.5"});
  expect_refusal([&] { average_to_cells(queue, coarse, field); },
                 {"test::coarse", "no values for materials"});
  expect_refusal([&] { pack(queue, map.material(0), field, packed); }, {"trowel::pack", "2 x 1"});
  expect_refusal([&] { map.cells(short_group); }, {"1002 cells", "1003"});
  expect_refusal([&] { fill(queue, short_group, {{field, 1}}); }, {"1003 entities", "1002"});
  expect_table();
}
}  // namespace
}  // namespace trowel::test
