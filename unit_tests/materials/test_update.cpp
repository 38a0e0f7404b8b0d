#include <materials/tables.hpp>

#include <numeric>

namespace trowel::test {
struct WantedByTable {
  char const* wanted;
  int materials;

  KOKKOS_FUNCTION bool operator()(MixedCell cell, int material) const {
    return wanted[cell.index() * materials + material];
  }
};

namespace {
/// A map with fields of each kind, and their models, put through the same random changes.
class Twins {
 public:
  Twins(std::vector<Environment> const& environments, int cells)
      : map_(queue_, cells, environments),
        doubles_(map_.make_field<double>("test::doubles", 7)),
        shorts_(map_.make_array_field<short>("test::shorts", 3, 7)),
        coarse_(map_.make_field<int>("test::coarse", 8, Level::environment)),
        model_(environment_of_materials(environments), cells, 7, true),
        coarse_model_(environment_of_materials(environments), cells, 8, false) {}

  /// About the share `activity` of the cells may change their materials.
  void step(double activity = 1) {
    auto const table = random_table(random_, map_);
    write_table(queue_, map_, doubles_, table);
    write_table(queue_, map_, shorts_, table);
    write_table(queue_, map_, coarse_, table);
    model_.write(table);
    coarse_model_.write(table);

    int const kind = random_.below(20);
    if (kind < 2) {
      change_cells(kind == 0);
    } else {
      change_materials(kind, activity);
    }
    ASSERT_EQ(read_table(queue_, map_, doubles_), model_.read());
    ASSERT_EQ(read_table(queue_, map_, shorts_), model_.read());
    ASSERT_EQ(read_table(queue_, map_, coarse_), coarse_model_.read());
    if (random_.below(10) == 0) expect_the_lists_of_a_new_map();
  }

  void expect_the_lists_of_a_new_map() const {
    auto const lists = model_.lists();
    CsrArrays const composition = map_.composition(queue_);
    ASSERT_EQ(to_host(queue_, composition.offsets), lists.offsets);
    ASSERT_EQ(to_host(queue_, composition.entries), lists.materials);
    MaterialMap const fresh(queue_, composition, map_.definition());
    auto const record = [&](SlotList const& list) {
      Record words = {list.pure().size()};
      for (Slot const slot : slots_of(queue_, list)) words.insert(words.end(), {slot.index(), slot.cell()});
      return words;
    };
    for (int m = 0; m < map_.material_count(); ++m)
      ASSERT_EQ(record(map_.material(m)), record(fresh.material(m)));
    for (int e = 0; e < map_.environment_count(); ++e)
      ASSERT_EQ(record(map_.environment(e)), record(fresh.environment(e)));
  }

 private:
  void change_materials(int kind, double activity) {
    // Rates differ from step to step, so that the map fills up and empties.
    double const entering_rate = random_.real(-0.02, 0.15), leaving_rate = random_.real(-0.05, 0.6);
    Pairs entering, leaving;
    std::vector<char> wanted;
    reference::MaterialLists next;
    for (int cell = 0; cell < model_.cells(); ++cell) {
      bool const may_change = random_.real(0, 1) < activity;
      for (int material = 0; material < map_.material_count(); ++material) {
        bool const held = model_.holds(cell, material);
        bool const changes = may_change && random_.real(0, 1) < (held ? leaving_rate : entering_rate);
        if (changes) (held ? leaving : entering).push_back({cell, material});
        wanted.push_back(static_cast<char>(held != changes));
        if (held != changes) next.materials.push_back(material);
      }
      next.offsets.push_back(static_cast<std::int64_t>(next.materials.size()));
    }
    if (kind < 12) {
      map_.update(queue_, changes_of(queue_, shuffled(entering), shuffled(leaving)));
    } else if (kind < 19) {
      auto const table = to_device(queue_, "test::wanted", wanted);
      EXPECT_EQ(map_.update_where(queue_, WantedByTable{table.data(), map_.material_count()}),
                static_cast<std::int64_t>(entering.size() + leaving.size()));
    } else {
      map_.assign(queue_, on_device(queue_, next));
    }
    model_.assign(next);
    coarse_model_.assign(next);
  }

  void change_cells(bool by_renumbering) {
    int const old_cells = model_.cells(),
              new_cells = random_.below(8) == 0 ? 0 : old_cells / 2 + random_.below(old_cells / 2 + 20);
    std::vector<int> new_to_old(new_cells), old_to_new(old_cells, -1);
    for (int cell = 0; cell < new_cells; ++cell) {
      int const old = random_.below(old_cells + 1) - 1;
      new_to_old[cell] = by_renumbering && old >= 0 && old_to_new[old] >= 0 ? -1 : old;
      if (new_to_old[cell] >= 0) old_to_new[old] = cell;
    }
    if (by_renumbering) {
      map_.renumber(queue_, to_device(queue_, "test::old_to_new", old_to_new), new_cells);
    } else {
      map_.remesh(queue_, to_device(queue_, "test::new_to_old", new_to_old));
    }
    model_.remesh(new_to_old);
    coarse_model_.remesh(new_to_old);
  }

  Pairs shuffled(Pairs pairs) {
    for (int i = 1; i < static_cast<int>(pairs.size()); ++i) std::swap(pairs[i], pairs[random_.below(i + 1)]);
    return pairs;
  }

  Queue queue_ = Queue::independent();
  reference::Random random_{5};
  MaterialMap map_;
  Field<double> doubles_;
  Field<short*> shorts_;
  Field<int> coarse_;
  reference::MaterialModel model_, coarse_model_;
};

TEST(MaterialUpdate, follows_the_model_through_thousands_of_random_changes) {
  for (auto const& environments : {nested_environments(), flat_environments(4)}) {
    Twins twins(environments, 23);
    for (int step = 0; step < 1000; ++step) ASSERT_NO_FATAL_FAILURE(twins.step()) << "step " << step;
  }
}

TEST(MaterialUpdate, follows_the_model_on_many_cells) {
  Twins twins(nested_environments(), 10'007);
  for (int step = 0; step < 5; ++step) ASSERT_NO_FATAL_FAILURE(twins.step()) << "step " << step;
  twins.expect_the_lists_of_a_new_map();
}

TEST(MaterialUpdate, follows_the_model_when_long_runs_of_cells_stay) {
  for (auto const& environments : {nested_environments(), flat_environments(4)}) {
    Twins twins(environments, 5003);
    for (int step = 0; step < 8; ++step) ASSERT_NO_FATAL_FAILURE(twins.step(step % 4 == 1 ? 1 : 0.01));
    twins.expect_the_lists_of_a_new_map();
  }
}

TEST(MaterialUpdate, lists_long_runs_of_like_cells) {
  Queue const queue;
  constexpr int cells = 3001;
  MaterialMap map(queue, cells, nested_environments());
  Pairs entering;
  std::vector<int> of_air, of_nitrogen;
  for (int cell = 70; cell < cells; ++cell) {
    int const material = cell / 101 % 4;
    entering.push_back({cell, material});
    if (material < 3) of_air.push_back(cell);
    if (material == 0) of_nitrogen.push_back(cell);
  }
  map.update(queue, changes_of(queue, entering, {}));
  auto const cells_in = [&](SlotList const& list) {
    auto const found = allocate<int>(queue, "test::cells", list.size());
    pack_cells(queue, list, found);
    return to_host(queue, found);
  };
  EXPECT_EQ(cells_in(map.environment("air")), of_air);
  EXPECT_EQ(cells_in(map.material("nitrogen")), of_nitrogen);
}

TEST(MaterialUpdate, gives_a_cell_that_turns_pure_the_value_of_its_material) {
  Queue const queue;
  MaterialMap map(queue, on_device(queue, {{0, 3}, {0, 1, 3}}), nested_environments());
  auto const field = map.make_field<double>("test::field", 5);
  fill(queue, map.environment("air"), field, 9);
  fill(queue, map.material("nitrogen"), field, 2);
  map.update(queue, changes_of(queue, {}, {{0, 1}, {0, 3}}));
  EXPECT_EQ(to_host(queue, field.values()), std::vector{2.0});
  map.update(queue, changes_of(queue, {{0, 3}}, {}));
  EXPECT_EQ(to_host(queue, field.values()), (std::vector<double>{2, 2, 5}));
}

TEST(MaterialUpdate, keeps_pure_slots_and_cells_one_after_growth) {
  Queue const queue;
  MaterialMap map(queue, 4, flat_environments(2));
  auto const field = map.make_field<double>("test::field");
  std::vector<FillItem> const kept_list = {{field, 1}};
  map.renumber(queue, to_device<int>(queue, "test::old_to_new", {0, 1, 2, 3}), 1000);
  map.update(queue, changes_of(queue, {{999, 1}}, {}));
  fill(queue, kept_list);
  fill(queue, map.material(1), field, 3);
  std::vector expected(1000, 1.0);
  expected[999] = 3;
  EXPECT_EQ(to_host(queue, field.cell_values()), expected);
}

TEST(MaterialUpdate, carries_no_predicate_or_list_over_to_the_next) {
  Queue const queue;
  MaterialMap map(queue, 2, flat_environments(2));
  auto const expect_composition = [&](std::vector<std::int64_t> const& offsets, std::vector<int> const& ids) {
    CsrArrays const composition = map.composition(queue);
    EXPECT_EQ(to_host(queue, composition.offsets), offsets);
    EXPECT_EQ(to_host(queue, composition.entries), ids);
  };
  auto const wanted = to_device(queue, "test::wanted", std::vector<char>{1, 0, 1, 0});
  EXPECT_EQ(map.update_where(queue, WantedByTable{wanted.data(), 2}), 2);
  map.update(queue, MaterialChanges{});
  expect_composition({0, 1, 2}, {0, 0});
  map.update(queue, changes_of(queue, {{1, 1}}, {{0, 0}}));
  map.update(queue, MaterialChanges{});
  expect_composition({0, 0, 2}, {0, 1});
}

TEST(MaterialUpdate, moves_more_fields_than_one_launch_holds_and_forgets_dropped_ones) {
  Queue const queue;
  MaterialMap map(queue, on_device(queue, {{0, 1, 3}, {0, 0, 1}}), flat_environments(2));
  std::vector<Field<Real3>> fields;
  for (int f = 0; f < 130; ++f) {
    map.make_field<int>("test::dropped");
    fields.push_back(map.make_field<Real3>("test::vector", Real3{1, 2, 1.0 * f}));
    fill(queue, {{fields.back(), Real3{-1.0 * f, 0, 0}}});
  }
  EXPECT_EQ(map.memory().fields, 130 * 4 * sizeof(Real3));
  map.update(queue, changes_of(queue, {{0, 1}}, {{1, 0}}));
  for (int f = 0; f < 130; ++f) {
    Real3 const kept{-1.0 * f, 0, 0};
    ASSERT_TRUE(to_host(queue, fields[f].values()) == (std::vector{kept, kept, kept, Real3{1, 2, 1.0 * f}}))
        << f;
  }
}

TEST(MaterialUpdate, refuses_an_invalid_change_and_alters_nothing) {
  Queue const queue;
  reference::MaterialLists const lists{{0, 0, 1, 4}, {6, 0, 1, 3}};
  MaterialMap map(queue, on_device(queue, lists), nested_environments());
  auto const field = map.make_field<double>("test::field");
  reference::Random random(6);
  write_table(queue, map, field, random_table(random, map));
  auto const before = read_table(queue, map, field);
  CellRange const cells = map.cells();

  auto const update = [&](Pairs const& entering, Pairs const& leaving) {
    map.update(queue, changes_of(queue, entering, leaving));
  };
  expect_refusal([&] { update({{0, 1}, {3, 0}}, {}); }, {"entering(1)", "cell 3", "[0, 3)"});
  expect_refusal([&] { update({{0, 1}}, {{-1, 0}}); }, {"leaving(0)", "cell -1"});
  expect_refusal([&] { update({{0, 7}}, {}); }, {"material 7", "[0, 7)"});
  expect_refusal([&] { update({{1, 6}}, {{1, 6}}); }, {"cell 1 already holds", "'water'"});
  expect_refusal([&] { update({}, {{2, 0}, {2, 2}}); }, {"leaving(1)", "cell 2 does not hold", "'argon'"});
  expect_refusal([&] { update(Pairs(100'000, {0, 3}), {}); }, {"cell 0 is listed twice", "'steel'"});
  expect_refusal([&] { update({}, {{2, 0}, {2, 1}, {2, 0}}); }, {"leaving(0)", "twice"});
  expect_refusal([&] { map.assign(queue, on_device(queue, {{0, 1}, {0}})); }, {"1 rows", "3 cells"});
  expect_refusal([&] { map.assign(queue, on_device(queue, {{0, 1, 1, 1}, {9}})); }, {"material 9"});
  auto const numbers = [&](std::vector<int> const& values) {
    return to_device(queue, "test::numbers", values);
  };
  expect_refusal([&] { map.renumber(queue, numbers({0, 1}), 3); }, {"2 numbers", "3 cells"});
  expect_refusal([&] { map.renumber(queue, numbers({0, 1, 2}), 2); }, {"old_to_new(2) is 2", "[-1, 2)"});
  expect_refusal([&] { map.renumber(queue, numbers({1, 0, 1}), 2); }, {"old_to_new(0) is 1", "repeated"});
  expect_refusal([&] { map.remesh(queue, numbers({0, -2})); }, {"new_to_old(1) is -2"});

  EXPECT_EQ(read_table(queue, map, field), before);
  EXPECT_EQ(to_host(queue, map.composition(queue).entries), lists.materials);
  EXPECT_NO_THROW(for_each(queue, "test::still_current", cells, IncrementCell{field.view()}));
  update({{0, 1}}, {});
  EXPECT_EQ(map.material(1).size(), 2);
}

TEST(MaterialUpdate, waits_once_and_allocates_seldom_while_growing_and_never_when_steady) {
  Queue const queue;
  constexpr int cells = 20'000, steps = 100;
  reference::MaterialLists lists{std::vector<std::int64_t>(cells + 1), std::vector<int>(cells)};
  std::iota(lists.offsets.begin(), lists.offsets.end(), 0);
  MaterialMap map(queue, on_device(queue, lists), flat_environments(2));
  auto const field = map.make_field<double>("test::field");
  EXPECT_EQ(map.memory().reserve, 0);

  MaterialChanges changes;
  int allocating_steps = 0;
  for (int step = 0; step < steps; ++step) {
    Pairs entering;
    for (int cell = step; cell < cells; cell += steps) entering.push_back({cell, 1});
    changes = changes_of(queue, entering, {});
    allocating_steps += cost_of([&] { map.update(queue, changes); }).allocations > 0;
  }
  EXPECT_LT(allocating_steps, 40);

  auto const wanted = to_device(queue, "test::wanted", std::vector<char>(2 * cells, 1));
  auto const cycle = [&] {
    map.update(queue, {{}, changes.entering});
    map.update_where(queue, WantedByTable{wanted.data(), 2});
  };
  cycle();
  Cost const cost = cost_of(cycle);
  EXPECT_EQ(cost.allocations, 0);
  if (!detail::kokkos_reports_fences) {  // Later versions also report the fences inside a host's copy.
    EXPECT_EQ(cost.fences, 2);
  }
}
}  // namespace
}  // namespace trowel::test
