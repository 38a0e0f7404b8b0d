#include <materials/fixtures.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace trowel::test {
/// Writes down all that a cell tells about itself.
struct DescribeCell {
  static constexpr int width = 64;
  Span<int> words;
  int environments, materials;

  KOKKOS_FUNCTION void operator()(MixedCell cell) const {
    int* word = &words(std::int64_t{cell.index()} * width);
    *word++ = cell.is_empty() + 2 * cell.is_pure() + 4 * cell.is_mixed() + 8 * cell.material_count();
    for (Slot const environment : cell.environments()) {
      *word++ = 1000 + environment.environment();
      for (Slot const material : cell.materials(environment)) *word++ = material.material();
    }
    for (Slot const material : cell.materials()) *word++ = 2000 + material.material();
    for (int e = -1; e <= environments; ++e) {
      if (Slot const found = cell.find_environment(e)) *word++ = 3000 + found.environment();
    }
    for (int m = -2; m <= materials + 64; ++m) {
      if (Slot const found = cell.find_material(m)) *word++ = 4000 + found.material();
    }
  }
};

struct CountVisit {
  FieldView<int> visits;

  KOKKOS_FUNCTION void operator()(Slot slot) const { Kokkos::atomic_add(&visits(slot), 1); }
};

struct MarkMaterial {
  FieldView<int> marks;

  KOKKOS_FUNCTION void operator()(Slot slot) const { Kokkos::atomic_add(&marks(slot), 1 + slot.material()); }
};

/// Counts where a stencil's holders differ from the look-ups in its single cells.
struct CompareStencil {
  CellRange cells;
  int materials;

  KOKKOS_FUNCTION void operator()(MixedCell const& cell, int& differences) const {
    int const c = cell.index(), stencil[] = {c - 1, c, -1, (7 * c + 3) % cells.size(), c};
    for (int m = -1; m <= materials + 64; ++m) {
      std::uint32_t holders = 0;
      for (int k = 0; k < 5; ++k) {
        if (stencil[k] >= 0 && cells[stencil[k]].find_material(m)) holders |= 1U << k;
      }
      differences += cells.holders(stencil, m) != holders;
    }
  }
};

struct LoadEntries {
  CsrArrays lists;
  Span<double const> entries;
  FieldView<double> field;

  KOKKOS_FUNCTION void operator()(MixedCell cell) const {
    for (std::int64_t k = lists.offsets(cell.index()); k < lists.offsets(cell.index() + 1); ++k) {
      field(cell.find_material(lists.entries(k))) = entries(k);
    }
  }
};

struct SumEnvironments {
  FieldView<double> weight, value;
  Span<double> sums;

  KOKKOS_FUNCTION void operator()(MixedCell cell) const {
    double sum = 0;
    for (Slot const slot : cell.environments()) sum += weight(slot) * value(slot);
    sums(cell.index()) = sum;
  }
};

namespace {
Record expected_description(std::vector<int> const& materials, std::vector<int> const& owners) {
  int const count = static_cast<int>(materials.size());
  Record words = {(count == 0 ? 1 : count == 1 ? 2 : 4) + 8 * count};
  std::set<int> environments;
  for (int m : materials) {
    if (environments.insert(owners[m]).second) words.push_back(1000 + owners[m]);
    words.push_back(m);
  }
  for (int m : materials) words.push_back(2000 + m);
  for (int e : environments) words.push_back(3000 + e);
  for (int m : materials) words.push_back(4000 + m);
  words.resize(DescribeCell::width, -1);
  return words;
}

template <class Check>
void for_random_maps(Check const& check) {
  Queue const queue;
  reference::Random random(1);
  // Up to 64 materials have a bit each, and one launch takes as many lists.
  for (auto const& environments :
       {nested_environments(), flat_environments(1), flat_environments(64), flat_environments(150)}) {
    auto const owners = environment_of_materials(environments);
    for (int cells : {0, 1, 77, 10'007}) {
      SCOPED_TRACE(std::to_string(cells) + " cells, " + std::to_string(owners.size()) + " materials");
      auto const lists = reference::random_material_lists(random, cells, static_cast<int>(owners.size()), 5);
      MaterialMap map(queue, on_device(queue, lists), environments);
      check(queue, map, lists, owners);
    }
  }
}

TEST(MaterialTraversal, a_cell_gives_its_environments_and_materials_by_rising_id) {
  for_random_maps([](Queue const& queue, MaterialMap& map, auto const& lists, auto const& owners) {
    auto const words = allocate<int>(queue, "test::words", lists.cells() * DescribeCell::width);
    fill(queue, {{words, -1}});
    for_each(queue, "test::describe", map.cells(),
             DescribeCell{words, map.environment_count(), map.material_count()});
    auto const seen = to_host(queue, words);
    for (int cell = 0; cell < lists.cells(); ++cell) {
      auto const first = seen.begin() + cell * DescribeCell::width;
      ASSERT_EQ(Record(first, first + DescribeCell::width),
                expected_description(lists.of_cell(cell), owners));
    }
  });
}

TEST(MaterialTraversal, a_stencil_finds_what_its_cells_do) {
  for_random_maps([](Queue const& queue, MaterialMap& map, auto const& /*lists*/, auto const& /*owners*/) {
    int differences = -1;
    reduce(queue, "test::stencil", map.cells(), CompareStencil{map.cells(), map.material_count()},
           differences);
    EXPECT_EQ(differences, 0);
  });
}

/// The cells of a constituent where it is alone, and where it is not.
struct Presence {
  Record pure, mixed;
};

/// Also counts, in `listed`, how often the list names each slot.
void expect_list(Queue const& queue, SlotList const& list, Presence const& expected, Level level, int id,
                 std::vector<int>& listed) {
  Presence seen;
  for (Slot const slot : slots_of(queue, list)) {
    ASSERT_EQ(level == Level::material ? slot.material() : slot.environment(), id);
    ASSERT_TRUE(!slot.is_pure() || seen.mixed.empty());
    (slot.is_pure() ? seen.pure : seen.mixed).push_back(slot.cell());
    ++listed.at(slot.index());
  }
  std::sort(seen.mixed.begin(), seen.mixed.end());
  EXPECT_EQ(seen.pure, expected.pure);
  EXPECT_EQ(seen.mixed, expected.mixed);
  EXPECT_EQ(list.pure().size(), static_cast<int>(expected.pure.size()));
  EXPECT_EQ(list.mixed().size(), static_cast<int>(expected.mixed.size()));
}

TEST(MaterialTraversal, a_constituent_gives_each_of_its_cells_once_with_a_slot_of_its_own) {
  for_random_maps([](Queue const& queue, MaterialMap& map, auto const& lists, auto const& owners) {
    for (Level const level : {Level::environment, Level::material}) {
      bool const by_material = level == Level::material;
      std::vector<Presence> expected(by_material ? map.material_count() : map.environment_count());
      for (int cell = 0; cell < lists.cells(); ++cell) {
        std::set<int> ids;
        for (int m : lists.of_cell(cell)) ids.insert(by_material ? m : owners[m]);
        for (int id : ids) (ids.size() == 1 ? expected[id].pure : expected[id].mixed).push_back(cell);
      }
      auto const by_list = map.make_field<int>("test::by_list", 0, level);
      auto const by_level = map.make_field<int>("test::by_level", 0, level);
      auto const by_lists = map.make_field<int>("test::by_lists", 0, level);
      std::vector<SlotList> all_lists;
      std::vector<int> listed(by_list.values().size());
      for (int id = 0; id < static_cast<int>(expected.size()); ++id) {
        SlotList const list = by_material ? map.material(id) : map.environment(id);
        expect_list(queue, list, expected[id], level, id, listed);
        all_lists.push_back(list);
        for (auto const& part : {list.pure(), list.mixed()})
          for_each(queue, "test::list", part, CountVisit{by_list.view()});
      }
      for_each(queue, "test::lists", all_lists, CountVisit{by_lists.view()});
      LevelRange const all = by_material ? map.materials() : map.environments();
      for (auto const& part : {all.pure(), all.mixed()})
        for_each(queue, "test::level", part, CountVisit{by_level.view()});
      EXPECT_TRUE(std::all_of(listed.begin(), listed.end(), [](int count) { return count <= 1; }));
      EXPECT_EQ(to_host(queue, by_list.values()), listed);
      EXPECT_EQ(to_host(queue, by_level.values()), listed);
      EXPECT_EQ(to_host(queue, by_lists.values()), listed);
    }
  });
}

TEST(MaterialTraversal, lists_of_very_unequal_length_share_one_launch) {
  Queue const queue = Queue::independent();
  // So many that a GPU thread takes several slots. Material 3 is nowhere, and 0 in every cell.
  int const cells = 1'600'003;
  reference::MaterialLists lists{{0}, {}};
  for (int cell = 0; cell < cells; ++cell) {
    lists.materials.push_back(0);
    if (cell % 7 == 0) lists.materials.push_back(1);
    if (cell == cells - 1) lists.materials.push_back(2);
    lists.offsets.push_back(static_cast<std::int64_t>(lists.materials.size()));
  }
  MaterialMap map(queue, on_device(queue, lists), flat_environments(4));
  auto const visits = map.make_field<int>("test::visits"), marks = map.make_field<int>("test::marks");
  auto const visit = [&] {
    for_each(queue, "test::lists", {map.material(2), map.material(3), map.material(0), map.material(1)},
             MarkMaterial{visits.view()});
  };
  visit();
  for_each(queue, "test::level", map.materials(), MarkMaterial{marks.view()});
  std::vector<int> expected(cells, 1);
  for (int cell = 0; cell < cells; ++cell) {
    if (lists.offsets[cell + 1] == lists.offsets[cell] + 1) continue;
    expected[cell] = 0;
    for (int const material : lists.of_cell(cell)) expected.push_back(1 + material);
  }
  EXPECT_TRUE(to_host(queue, visits.values()) == expected);
  EXPECT_TRUE(to_host(queue, marks.values()) == expected);
  expect_warm_call(queue, 1, visit);

  MaterialMap other(queue, 1, flat_environments(1));
  std::vector const of_two_maps{map.material(0), other.material(0)};
  auto const visit_both = [&] { for_each(queue, "both", of_two_maps, MarkMaterial{visits.view()}); };
  expect_refusal(visit_both, {"'both'", "different maps"});
  other.update(queue, {});
  expect_refusal(visit_both, {"'both'", "outdated"});
}

TEST(MaterialTraversal, the_sum_over_environments_matches_the_reference_and_costs_one_launch) {
  Queue const queue = Queue::independent();
  reference::Random random(2);
  for (int cells : {0, 1, 77, 100'003}) {
    auto const lists = reference::random_material_lists(random, cells, 50, 4);
    auto const weights = random.reals(lists.materials.size()), values = random.reals(lists.materials.size());
    CsrArrays const rows = on_device(queue, lists);
    MaterialMap map(queue, rows, flat_environments(50));
    auto const weight = map.make_field<double>("test::weight"), value = map.make_field<double>("test::value");
    auto const weight_entries = to_device(queue, "test::w", weights),
               value_entries = to_device(queue, "test::v", values);
    for_each(queue, "test::load", map.cells(), LoadEntries{rows, weight_entries, weight.view()});
    for_each(queue, "test::load", map.cells(), LoadEntries{rows, value_entries, value.view()});

    auto const sums = allocate<double>(queue, "test::sums", cells);
    expect_warm_call(queue, cells > 0, [&] {
      for_each(queue, "test::sum", map.cells(), SumEnvironments{weight.view(), value.view(), sums});
    });
    EXPECT_LE(reference::relative_error(to_host(queue, sums),
                                        reference::weighted_cell_sums(lists.offsets, weights, values)),
              1e-15);
  }
}

TEST(MaterialField, is_compact_and_filled_at_every_level) {
  Queue const queue;
  // An empty cell, a pure one, and one of air (nitrogen and oxygen) and wall.
  MaterialMap map(queue, on_device(queue, {{0, 0, 1, 4}, {6, 3, 1, 0}}), nested_environments());
  auto const density = map.make_field<double>("test::density", 2);
  auto const heat = map.make_field<float>("test::heat", 3, Level::environment);
  auto const species = map.make_array_field<int>("test::species", 3, 4);
  EXPECT_EQ(to_host(queue, density.values()), std::vector(7, 2.0));
  EXPECT_EQ(to_host(queue, heat.values()), std::vector(5, 3.0F));
  EXPECT_EQ(to_host(queue, species.cell_values()), std::vector(9, 4));

  expect_warm_call(queue, 1, [&] { fill(queue, {{density, 7}, {heat, 7}, {species, 7}}); });
  EXPECT_EQ(to_host(queue, density.values()), std::vector(7, 7.0));
  fill(queue, {{density.cell_values(), 1}});
  EXPECT_EQ(to_host(queue, density.values()), (std::vector<double>{1, 1, 1, 7, 7, 7, 7}));
  EXPECT_EQ(to_host(queue, heat.values()), std::vector(5, 7.0F));
  EXPECT_EQ(to_host(queue, species.values()), std::vector(21, 7));
  expect_refusal([&] { map.make_field<int>("test::count", 0.5); }, {"test::count", "0.5"});
  expect_refusal([&] { map.make_array_field<int>("test::none", -1); }, {"test::none", "-1 components"});
}

TEST(MaterialMap, numbers_names_in_order_and_refuses_unknown_ones) {
  MaterialMap const map(Queue(), 4, nested_environments());
  EXPECT_EQ(map.cell_count(), 4);
  EXPECT_EQ(map.environment("air").size(), 0);
  EXPECT_EQ(map.environment_id("flame"), 2);
  EXPECT_EQ(map.material_id("steel"), 3);
  EXPECT_EQ(map.material_id("flame", "oxygen"), 5);
  EXPECT_EQ(map.environment_of(5), 2);
  expect_refusal([&] { map.material("oxygen"); }, {"'air'", "'flame'", "'oxygen'"});
  expect_refusal([&] { map.material_id("wall", "soot"); }, {"'wall'", "'soot'"});
  expect_refusal([&] { map.environment("steel"); }, {"no environment", "'steel'"});
  expect_refusal([&] { map.material(7); }, {"material 7", "[0, 7)"});
}

TEST(MaterialMap, refuses_a_bad_definition_or_composition) {
  Queue const queue;
  auto const define = [&](std::vector<Environment> const& environments) {
    return MaterialMap(queue, 1, environments);
  };
  expect_refusal([&] { define({{"air", {}}}); }, {"'air' has no material"});
  expect_refusal([&] { define({{"air", {"a"}}, {"air", {"b"}}}); }, {"'air' is listed twice"});
  expect_refusal([&] { define({{"air", {"a", "a"}}}); }, {"'a' twice"});
  expect_refusal([&] { define(flat_environments(32'768)); }, {"32767"});
  expect_refusal([&] { return MaterialMap(queue, -1, {}); }, {"-1 cells"});
  expect_refusal([&] { return MaterialMap(queue, std::int64_t{1} << 31, {}); }, {"2147483648 cells"});

  auto const compose = [&](reference::MaterialLists const& lists) {
    return MaterialMap(queue, on_device(queue, lists), nested_environments());
  };
  expect_refusal([&] { compose({{0, 1, 2}, {0, 7}}); }, {"cell 1", "material 7"});
  expect_refusal([&] { compose({{0, 1}, {-1}}); }, {"cell 0", "material -1"});
  expect_refusal([&] { compose({{0, 0, 3}, {2, 1, 2}}); }, {"cell 1", "material 2 twice"});
  expect_refusal([&] { compose({{0, 2, 1}, {0, 1}}); }, {"cell 1", "[2, 1)"});
  expect_refusal([&] { compose({{0, 3}, {0, 1}}); }, {"cell 0", "[0, 3) of 2"});
}
}  // namespace
}  // namespace trowel::test
