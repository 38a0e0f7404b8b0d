// Every rank works out the whole of a small random problem, and compares its part with it.
#include <materials/tables.hpp>
#include <support/ranks.hpp>

#include <algorithm>

namespace trowel::test {
namespace {
/// A random partition. Each rank also has copies of some other cells, and numbers all in a random order.
struct RandomPartition {
  RandomPartition(reference::Random& random, Communicator const& ranks, int cells)
      : rank(ranks.rank()), owner_of(random.indices(cells, ranks.size())), cells_of_rank(ranks.size()) {
    for (int r = 0; r < ranks.size(); ++r) {
      std::vector<int>& held = cells_of_rank[r];
      for (int cell = 0; cell < cells; ++cell) {
        int const copies = (owner_of[cell] == r) + (random.below(3) == 0) + (random.below(9) == 0);
        for (int k = 0; k < copies; ++k) held.insert(held.begin() + random.below(held.size() + 1), cell);
      }
    }
  }

  std::vector<int> const& cells() const { return cells_of_rank[rank]; }
  int size() const { return static_cast<int>(cells().size()); }

  /// The first of the owner's cells with this number is the original.
  GhostCell original_of(int cell) const {
    int const owner = owner_of[cells()[cell]];
    auto const& theirs = cells_of_rank[owner];
    return {cell, owner,
            static_cast<int>(std::find(theirs.begin(), theirs.end(), cells()[cell]) - theirs.begin())};
  }
  bool is_ghost(int cell) const {
    return original_of(cell).owner != rank || original_of(cell).cell_on_owner != cell;
  }
  std::vector<GhostCell> ghosts() const {
    std::vector<GhostCell> list;
    for (int cell = 0; cell < size(); ++cell) {
      if (is_ghost(cell)) list.push_back(original_of(cell));
    }
    return list;
  }

  /// This rank's rows of `truth`; those of its ghosts are from `stale`.
  template <class Row>
  std::vector<Row> rows(std::vector<Row> const& truth, std::vector<Row> const& stale) const {
    std::vector<Row> local;
    local.reserve(size());
    for (int cell = 0; cell < size(); ++cell)
      local.push_back((is_ghost(cell) ? stale : truth)[cells()[cell]]);
    return local;
  }

  int rank;
  std::vector<int> owner_of;
  std::vector<std::vector<int>> cells_of_rank;
};

template <class T>
std::vector<T> joined(std::vector<std::vector<T>> const& rows) {
  std::vector<T> all;
  for (auto const& row : rows) all.insert(all.end(), row.begin(), row.end());
  return all;
}

reference::MaterialLists lists_of(std::vector<std::vector<int>> const& rows) {
  reference::MaterialLists lists{{0}, joined(rows)};
  for (auto const& row : rows) lists.offsets.push_back(lists.offsets.back() + std::int64_t(row.size()));
  return lists;
}

/// The materials and the values of all cells of all ranks.
struct RandomWorld {
  RandomWorld(reference::Random& random, int cells, MaterialMap const& map)
      : materials(cells), values(cells) {
    double const rate = random.real(-0.05, 0.7);
    for (int cell = 0; cell < cells; ++cell) {
      for (int m = 0; m < map.material_count(); ++m) {
        if (random.real(0, 1) < rate) materials[cell].push_back(m);
      }
      for (int const value : random.indices(row_length(map), 30'000)) values[cell].push_back(value);
    }
  }

  std::vector<std::vector<int>> materials;
  std::vector<std::vector<double>> values;
};

void expect_exchanges_to_match_the_model(std::vector<Environment> const& environments, int cells, int steps) {
  Queue const queue = Queue::independent();
  reference::Random random(cells);
  RandomPartition const partition(random, all_ranks(), cells);
  GhostCells ghosts(queue, all_ranks(), partition.size(), partition.ghosts());
  MaterialMap map(queue, partition.size(), environments);
  auto const doubles = map.make_field<double>("test::doubles"),
             other = map.make_field<double>("test::other", 7);
  auto const shorts = map.make_array_field<short>("test::shorts", 3);
  auto const coarse = map.make_field<int>("test::coarse", 0, Level::environment);
  auto const model_of = [&](auto const& materials, std::vector<double> const& table,
                            bool has_material_values) {
    reference::MaterialModel model(environment_of_materials(environments), partition.size(), 7,
                                   has_material_values);
    model.assign(lists_of(materials));
    model.write(table);
    return model;
  };

  for (int step = 0; step < steps; ++step) {
    RandomWorld const world(random, cells, map), stale(random, cells, map);
    auto const before = partition.rows(world.materials, step % 4 == 3 ? world.materials : stale.materials);
    auto const after = partition.rows(world.materials, world.materials);
    auto const stale_table = joined(partition.rows(world.values, stale.values));
    auto const table = joined(partition.rows(world.values, world.values));
    map.assign(queue, on_device(queue, lists_of(before)));
    write_table(queue, map, doubles, stale_table);
    write_table(queue, map, other, stale_table);
    write_table(queue, map, shorts, stale_table);
    write_table(queue, map, coarse, stale_table);
    auto const plain = to_device(queue, "test::plain", stale_table);
    Kokkos::View<double**, Kokkos::LayoutRight> const matrix(plain.data(), partition.size(), row_length(map));

    std::int64_t const changes = ghosts.exchange(queue, map, {shorts, doubles, matrix, coarse});

    std::vector<int> differing;
    for (int cell = 0; cell < partition.size(); ++cell) {
      std::set_symmetric_difference(before[cell].begin(), before[cell].end(), after[cell].begin(),
                                    after[cell].end(), std::back_inserter(differing));
    }
    EXPECT_EQ(changes, static_cast<std::int64_t>(differing.size()));
    EXPECT_EQ(to_host(queue, map.composition(queue).entries), joined(after));
    EXPECT_EQ(read_table(queue, map, doubles), model_of(after, table, true).read());
    EXPECT_EQ(read_table(queue, map, shorts), model_of(after, table, true).read());
    EXPECT_EQ(read_table(queue, map, coarse), model_of(after, table, false).read());
    EXPECT_EQ(to_host(queue, plain), table);
    auto unlisted = model_of(before, stale_table, true);
    unlisted.assign(lists_of(after));
    EXPECT_EQ(read_table(queue, map, other), unlisted.read());
  }
}

TEST(GhostCells, take_the_materials_and_all_values_of_their_originals) {
  expect_exchanges_to_match_the_model(nested_environments(), 40, 12);
  expect_exchanges_to_match_the_model(flat_environments(4), 700, 4);
}

TEST(GhostCells, serve_more_ranks_than_cells) {
  for (int cells = 0; cells < 4; ++cells)
    expect_exchanges_to_match_the_model(nested_environments(), cells, 2);
}

/// Each rank's last two cells are its own, and its first two are the next rank's in the reverse order.
GhostCells ring_by_ids(Queue const& queue) {
  int const rank = all_ranks().rank(), next = (rank + 1) % all_ranks().size();
  if (next == rank) return {queue, all_ranks(), 4, {{0, rank, 3}, {1, rank, 2}}};
  auto const id = [](std::int64_t owner, int k) { return (owner << 40) - k; };
  return GhostCells::from_ids(queue, all_ranks(), {id(next, 1), id(next, 0), id(rank, 0), id(rank, 1)},
                              {next, next, rank, rank});
}

TEST(GhostCells, find_their_originals_by_ids_and_fill_views_of_any_layout) {
  Queue const queue;
  GhostCells ghosts = ring_by_ids(queue);
  int const own = 10 * all_ranks().rank(), next = 10 * ((all_ranks().rank() + 1) % all_ranks().size());
  auto const numbers =
      to_device<int>(queue, "test::numbers", {-1, -1, own, own + 1, -1, -1, own + 2, own + 3});
  auto const bytes = to_device<char>(queue, "test::bytes", {1, 1, 2, 2, char(own), 3, char(own + 1), 4});
  Kokkos::View<int**, Kokkos::LayoutLeft> const columns(numbers.data(), 4, 2);
  Kokkos::View<char*, Kokkos::LayoutStride> const every_other(bytes.data(), Kokkos::LayoutStride(4, 2));
  ghosts.exchange(queue, {every_other, columns});
  EXPECT_EQ(to_host(queue, numbers),
            (std::vector{next + 1, next, own, own + 1, next + 3, next + 2, own + 2, own + 3}));
  EXPECT_EQ(to_host(queue, bytes),
            (std::vector<char>{char(next + 1), 1, char(next), 2, char(own), 3, char(own + 1), 4}));
}

TEST(GhostCells, carry_more_fields_than_one_launch_holds_and_allocate_nothing_when_steady) {
  Queue const queue;
  GhostCells ghosts = ring_by_ids(queue);
  MaterialMap map(queue, on_device(queue, {{0, 0, 0, 1, 3}, {0, 0, 1}}), flat_environments(2));
  std::vector<Field<int>> fields;
  fields.reserve(120);
  for (int f = 0; f < 120; ++f) fields.push_back(map.make_field<int>("test::field", -1));
  for (int f = 0; f < 120; ++f) fill(queue, {{fields[f], f}});
  std::vector<GhostItem> const items(fields.begin(), fields.end());
  CellRange const cells = map.cells();
  EXPECT_EQ(ghosts.exchange(queue, map, items), 3);
  expect_refusal([&] { detail::require_current(cells.stamp(), "test::late"); }, {"outdated"});
  for (int f = 0; f < 120; ++f) EXPECT_EQ(to_host(queue, fields[f].values()), std::vector(8, f));

  auto const leaving = to_device<CellMaterial>(queue, "test::leaving", {{0, 1}});
  auto const cycle = [&] {
    map.update(queue, {{}, leaving});
    EXPECT_EQ(ghosts.exchange(queue, map, items), 1);
  };
  cycle();
  EXPECT_EQ(cost_of(cycle).allocations, 0);
}

TEST(GhostCells, refuse_one_ranks_bad_partition_on_all) {
  Queue const queue;
  Communicator const ranks = all_ranks();
  bool const is_bad = ranks.rank() == ranks.size() - 1;
  auto const make = [&](std::vector<GhostCell> const& bad) {
    GhostCells(queue, ranks, 3, is_bad ? bad : std::vector<GhostCell>{{2, 0, 0}});
  };
  expect_refusal([&] { make({{3, 0, 0}}); }, {"trowel::GhostCells", "ghost 3", "[0, 3)"});
  expect_refusal([&] { GhostCells(queue, ranks, -2, {}); }, {"trowel::GhostCells", "-2 cells"});
  expect_refusal([&] { make({{2, 0, 0}, {2, 0, 1}}); }, {"ghost 2", "twice"});
  expect_refusal([&] { make({{2, ranks.size(), 0}}); }, {"cell 2 has the owner"});
  expect_refusal([&] { make({{2, 0, -1}}); }, {"cell -1", "[0, 3)"});
  expect_refusal([&] { make({{2, 0, 0}, {1, 0, 2}}); }, {"cell 2", "itself a ghost"});

  auto const from_ids = [&](std::vector<std::int64_t> const& ids, std::vector<int> const& owners) {
    is_bad ? GhostCells::from_ids(queue, ranks, ids, owners) : GhostCells::from_ids(queue, ranks, {}, {});
  };
  expect_refusal([&] { from_ids({5, 6}, {0}); }, {"trowel::GhostCells", "2 ids and 1 owners"});
  expect_refusal([&] { from_ids({5, 5}, {ranks.rank(), ranks.rank()}); }, {"cells 0 and 1", "id 5"});
  expect_refusal([&] { from_ids({5}, {-1}); }, {"owner -1"});
  if (ranks.size() > 1) expect_refusal([&] { from_ids({5}, {0}); }, {"id 5", "does not own"});
}

TEST(GhostCells, refuse_one_ranks_bad_exchange_on_all_and_change_nothing) {
  Queue const queue;
  GhostCells ghosts = ring_by_ids(queue);
  bool const is_bad = all_ranks().rank() == 0;
  CsrArrays const composition = on_device(queue, {{0, 0, 0, 1, 2}, {0, 1}});
  MaterialMap map(queue, composition, flat_environments(2)), richer(queue, composition, flat_environments(3));
  MaterialMap longer(queue, 5, flat_environments(2));
  auto const field = map.make_field<double>("test::field"),
             foreign = richer.make_field<double>("test::foreign");
  auto const narrow = map.make_field<int>("test::narrow");
  auto const wrong = allocate<double>(queue, "test::wrong", 5);

  expect_refusal([&] { ghosts.exchange(queue, is_bad ? longer : map); }, {is_bad ? "5 cells" : "rank 0"});
  expect_refusal([&] { ghosts.exchange(queue, map, {is_bad ? foreign : field}); },
                 {is_bad ? "'test::foreign' belongs to another map" : "rank 0"});
  expect_refusal([&] { ghosts.exchange(queue, map, {wrong}); }, {"'test::wrong' has 5 cells"});
  expect_refusal([&] { ghosts.exchange(queue, {field}); }, {"'test::field'", "with its map"});
  if (all_ranks().size() > 1) {
    expect_refusal([&] { ghosts.exchange(queue, is_bad ? richer : map); }, {"ranks differ"});
    expect_refusal([&] { ghosts.exchange(queue, map, {is_bad ? GhostItem(narrow) : field}); },
                   {"ranks differ"});
  }
  EXPECT_EQ(ghosts.exchange(queue, map, {field}), 2);
}
}  // namespace
}  // namespace trowel::test
