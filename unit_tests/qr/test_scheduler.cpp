// The parts that know no device: the scheduler against a fake executor, the arena, and the tree of fronts.
#include <qr/detail/arena.hpp>
#include <qr/detail/factor_store.hpp>
#include <qr/detail/front_tree.hpp>
#include <qr/detail/scheduler.hpp>
#include <reference/data.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace trowel::detail::qr {
namespace {
/// Checks the order of all that it is asked for. Transfers end, and memory is refused, at random.
class FakeExecutor : public Executor {
 public:
  enum Step { none, reserved, assembled, factorized, pulled, arrived, released };

  FakeExecutor(std::vector<ScheduledFront> const& fronts, std::uint64_t seed)
      : steps(fronts.size(), none), pushes(fronts.size()), fronts_(fronts), random_(seed) {}

  bool reserve(int f, bool must) override {
    EXPECT_EQ(must, holders_ == 0);
    if (!must && random_.below(8) == 0) return false;
    for (int g = 0; g < f; ++g) {
      EXPECT_TRUE(fronts_[g].stage == fronts_[f].stage || steps[g] == released) << "stages overlap";
      EXPECT_TRUE(fronts_[g].parent != f || steps[g] >= pulled) << "a child is not ready";
    }
    advance(f, none);
    ++holders_;
    return true;
  }

  void run(Batch const& batch, std::vector<int>& finished) override {
    for (auto const* list : {&batch.load, &batch.assemble}) {
      for (int f : *list) {
        EXPECT_EQ(fronts_[f].is_dense, list == &batch.load);
        advance(f, reserved);
      }
    }
    for (int f : batch.push) push(f, false);
    for (int f : batch.push_only) push(f, true);
    for (int f : batch.factorize) {
      EXPECT_EQ(steps[f], assembled);
      for (int g = 0; g < f; ++g)
        EXPECT_TRUE(fronts_[g].parent != f || pushes[g] == 1) << "a block is missing";
      if (random_.below(3) > 0) continue;
      advance(f, assembled);
      finished.push_back(f);
    }
    mixed_batches +=
        !batch.push.empty() && batch.factorize.size() > batch.assemble.size() + batch.load.size();
    batches_beside_transfers += std::count(steps.begin(), steps.end(), pulled) > 0;
  }

  int pull(std::vector<int> const& fronts) override {
    for (int f : fronts) advance(f, factorized);
    transfers_.push_back(fronts);
    return static_cast<int>(transfers_.size()) - 1;
  }

  bool has_arrived(int ticket) override {
    if (random_.below(4) == 0) end_transfer(ticket);
    return steps[transfers_[ticket][0]] >= arrived;
  }

  void wait_for(int ticket) override {
    EXPECT_EQ(std::count(steps.begin(), steps.end(), assembled), 0) << "it blocks while there is work";
    end_transfer(ticket);
  }

  void release(int f) override {
    advance(f, arrived);
    --holders_;
  }

  std::vector<Step> steps;
  std::vector<int> pushes;
  int mixed_batches = 0, batches_beside_transfers = 0, pushes_from_host = 0;

 private:
  void advance(int f, Step from) {
    EXPECT_EQ(steps[f], from) << "front " << f;
    steps[f] = static_cast<Step>(from + 1);
  }

  void push(int f, bool from_host) {
    EXPECT_EQ(from_host, fronts_[f].stage != fronts_[fronts_[f].parent].stage);
    EXPECT_GE(steps[f], from_host ? arrived : pulled);
    EXPECT_EQ(steps[fronts_[f].parent], assembled);
    ++pushes[f];
    pushes_from_host += from_host;
  }

  void end_transfer(int ticket) {
    for (int f : transfers_[ticket]) steps[f] = std::max(steps[f], arrived);
  }

  std::vector<ScheduledFront> fronts_;
  reference::Random random_;
  std::vector<std::vector<int>> transfers_;
  int holders_ = 0;
};

std::vector<ScheduledFront> random_forest(reference::Random& random) {
  int const count = random.below(60), stage_length = 1 + random.below(60);
  std::vector<ScheduledFront> fronts(count, {-1, 0, true});
  for (int f = 0; f < count; ++f) {
    fronts[f].stage = f / stage_length;
    fronts[f].is_dense &= random.below(4) == 0;
    if (int const parent = f + 1 + random.below(9); parent < count) {
      fronts[f].parent = parent;
      fronts[parent].is_dense = false;
    }
  }
  return fronts;
}

TEST(QrScheduler, takes_every_front_through_its_states_in_any_order_of_events) {
  int mixed_batches = 0, batches_beside_transfers = 0, pushes_from_host = 0;
  for (int seed = 0; seed < 300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    reference::Random random(seed / 3);
    std::vector<ScheduledFront> const fronts = random_forest(random);
    FakeExecutor executor(fronts, seed);
    Scheduler scheduler(fronts, nullptr);
    scheduler.run(executor);
    for (int f = 0; f < static_cast<int>(fronts.size()); ++f) {
      EXPECT_EQ(executor.steps[f], FakeExecutor::released);
      EXPECT_EQ(executor.pushes[f], fronts[f].parent == -1 ? 0 : 1);
      EXPECT_EQ(scheduler.state(f), FrontState::done);
    }
    mixed_batches += executor.mixed_batches;
    batches_beside_transfers += executor.batches_beside_transfers;
    pushes_from_host += executor.pushes_from_host;
  }
  EXPECT_GT(mixed_batches, 100);
  EXPECT_GT(batches_beside_transfers, 100);
  EXPECT_GT(pushes_from_host, 100);
}

TEST(QrActiveList, is_a_set_however_often_it_is_told) {
  reference::Random random(1);
  ActiveList list(10);
  std::set<int> expected;
  for (int step = 0; step < 500; ++step) {
    int const front = random.below(10);
    if (random.below(2) == 0) {
      list.activate(front);
      expected.insert(front);
    } else {
      list.finish(front);
      expected.erase(front);
    }
    ASSERT_TRUE(
        std::is_permutation(expected.begin(), expected.end(), list.fronts().begin(), list.fronts().end()));
  }
}

TEST(QrArena, blocks_never_overlap_and_their_gaps_join_again) {
  int allocations = 0;
  auto const source = [&](std::size_t bytes) {
    ++allocations;
    return std::shared_ptr<void>(std::malloc(bytes), std::free);
  };
  Arena arena(source, 1 << 18);
  reference::Random random(2);
  std::vector<Block> slots(20);
  for (int step = 0; step < 1000; ++step) {
    Block& slot = slots[random.below(20)];
    arena.give_back(std::exchange(slot, {}));
    Block const block = arena.take(random.below(4000));
    ASSERT_EQ(reinterpret_cast<std::uintptr_t>(block.start) % 256, 0U);
    for (Block other : slots)
      ASSERT_TRUE(other.start + other.bytes <= block.start || block.start + block.bytes <= other.start);
    slot = block;
  }
  for (Block block : slots) arena.give_back(block);
  arena.take(1 << 18);
  EXPECT_EQ(allocations, 1);
  arena.take(1);
  EXPECT_EQ(allocations, 2);
}

TEST(QrFactorStore, blocks_are_aligned_and_apart_and_come_again_after_a_reset) {
  detail::qr::FactorStore store;
  std::vector<char*> starts[2];
  for (std::vector<char*>& taken : starts) {
    store.reset(3 << 20);
    constexpr std::size_t sizes[] = {256, 1 << 20, 5 << 20, 512, 2 << 20};
    for (std::size_t bytes : sizes) {
      char* const start = store.take(bytes).start;
      std::fill_n(start, bytes, static_cast<char>(taken.size() + 1));
      taken.push_back(start);
    }
    for (std::size_t k = 0; k < taken.size(); ++k) {
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(taken[k]) % 256, 0U);
      EXPECT_EQ(std::count(taken[k], taken[k] + sizes[k], static_cast<char>(k + 1)),
                std::ptrdiff_t(sizes[k]));
    }
  }
  EXPECT_EQ(starts[0], starts[1]);
}

TEST(QrFrontTree, a_front_holds_the_columns_that_elimination_on_sets_gives) {
  for (int seed = 0; seed < 40; ++seed) {
    reference::Random random(seed);
    HostMatrix a{0, 1 + random.below(80)};
    for (int rows = random.below(100); a.rows < rows; a.end_row())
      for (int k = random.below(4); k > 0; --k) a.columns.push_back(random.below(a.cols));
    FrontTree const tree = grow_tree({transposed(transposed(a)), transposed(a)}, identity_order(a.cols), 1e9);

    std::vector<std::set<int>> rows;
    rows.reserve(a.rows + a.cols);
    for (int i = 0; i < a.rows; ++i) rows.emplace_back(row_of(a, i).first, row_of(a, i).last);
    for (Front const& front : tree.fronts) {
      std::set<int> expected;
      for (int k = 0; k < front.pivots; ++k) {
        int const pivot = tree.order[front.first_pivot + k];
        std::set<int> merged{pivot};
        for (std::set<int>& row : rows)
          if (row.count(pivot) > 0) merged.merge(std::exchange(row, {}));
        expected.insert(merged.begin(), merged.end());
        merged.erase(pivot);
        rows.push_back(merged);
      }
      auto const first = tree.columns.begin() + front.first_column;
      ASSERT_TRUE(std::is_permutation(expected.begin(), expected.end(), first, first + front.width)) << seed;
    }
  }
}
}  // namespace
}  // namespace trowel::detail::qr
