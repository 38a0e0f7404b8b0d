#include <materials/fixtures.hpp>

#include <cmath>

namespace trowel::test {
namespace {
TEST(MaterialUpdate, outdates_ranges) {
  Queue const queue;
  MaterialMap map(queue, 2, flat_environments(2));
  auto const field = map.make_field<double>("test::field");
  CellRange const cells = map.cells();
  SlotList const list = map.material(0);
  map.update(queue, {});
  expect_refusal([&] { for_each(queue, "test::late", cells, IncrementCell{field.view()}); },
                 {"test::late", "outdated"});
  expect_refusal([&] { fill(queue, list, field, 1); }, {"outdated"});

  CellRange const orphan = MaterialMap(queue, 2, flat_environments(2)).cells();
  MaterialMap const heir = std::move(map), successor(queue, 2, flat_environments(2));
  expect_refusal([&] { for_each(queue, "test::late", orphan, IncrementCell{field.view()}); }, {"gone"});
  expect_refusal<Error>([&] { map.cells(); }, {"moved from"});  // NOLINT(bugprone-use-after-move)
}

TEST(MaterialUpdate, leaves_no_plausible_values_in_a_plain_view_of_storage_that_has_grown) {
  Queue const queue;
  MaterialMap map(queue, 2, flat_environments(2));
  auto const field = map.make_field<int>("test::field", 5);
  auto const stale = field.cell_values();
  map.update(queue, changes_of(queue, {{0, 0}, {0, 1}}, {}));
  EXPECT_EQ(to_host(queue, stale), (std::vector{-1, -1}));
  EXPECT_EQ(to_host(queue, field.values()), std::vector(4, 5));
}

TEST(MaterialUpdate, catches_an_outdated_plain_view_in_a_debug_build) {
  Queue const queue;
  MaterialMap map(queue, 2, flat_environments(2));
  auto const field = map.make_field<double>("test::field", 5);
  EXPECT_EQ(field.storage()->checks_views, detail::checks_material_views);
  field.storage()->checks_views = true;
  auto const stale = field.cell_values();
  map.update(queue, changes_of(queue, {{0, 0}}, {}));
  for (double const value : to_host(queue, stale)) EXPECT_TRUE(std::isnan(value));

  map.update(queue, changes_of(queue, {{1, 0}}, {}));  // To hold such a View is no fault.
  fill(queue, {{stale, 1}});
  auto const update = [&] { map.update(queue, changes_of(queue, {{1, 1}}, {})); };
  expect_refusal(update, {"outdated View", "'test::field'"});
  EXPECT_EQ(to_host(queue, field.values()), (std::vector{5.0, 5.0}));
  update();
  EXPECT_EQ(map.material(1).size(), 1);
}

TEST(MaterialUpdateDeathTest, an_outdated_view_aborts_in_a_debug_build) {
  if (!detail::checks_material_views) GTEST_SKIP() << "views are checked in debug builds only";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  Queue const queue;
  MaterialMap map(queue, 2, flat_environments(2));
  auto const field = map.make_field<double>("test::field");
  IncrementCell const stale{field.view()};
  map.update(queue, changes_of(queue, {{0, 0}}, {}));
  auto const use = [&] {
    for_each(queue, "test::stale", map.cells(), stale);
    queue.fence();
  };
  EXPECT_DEATH(use(), "outdated");
}
}  // namespace
}  // namespace trowel::test
