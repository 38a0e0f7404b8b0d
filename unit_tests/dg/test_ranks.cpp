// Trees, runs and checkpoints that are spread over ranks.
#include <dg/peak_memory.hpp>
#include <dg/rank_fixtures.hpp>
#include <trowel/distributed.hpp>

#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>

namespace trowel::dg::fixtures {
namespace {
namespace ranks = trowel::detail::distributed;

/// What lies across each face of the own elements, by numbers in the whole tree.
std::vector<std::vector<std::int64_t>> faces_of(Queue const& queue, Tree const& tree) {
  auto const ghosts = to_host(queue, tree.ghosts());
  auto const mortars = to_host(queue, tree.mortars());
  auto const boundaries = to_host(queue, tree.boundaries());
  auto const number = [&](int element) {
    return element < tree.element_count() ? tree.first_element() + element
                                          : ghosts.at(element - tree.element_count());
  };
  std::vector<std::vector<std::int64_t>> faces;
  for (auto const [index, kind, position] : to_host(queue, tree.neighbors())) {
    auto& face = faces.emplace_back(std::vector<std::int64_t>{static_cast<int>(kind), position});
    if (kind == FaceKind::interface) {
      face.push_back(number(index));
    } else if (kind == FaceKind::boundary) {
      face.insert(face.end(), {number(boundaries.at(index).element), boundaries[index].face});
    } else {
      face.insert(face.end(), {number(mortars.at(index).large), mortars[index].face});
      for (int s = 0; s < small_face_count(tree.dimension()); ++s)
        face.push_back(number(mortars[index].small[s]));
    }
  }
  return faces;
}

void expect_part_of(Queue const& queue, Tree const& whole, Tree const& spread) {
  auto const total = [&](std::int64_t count) { return ranks::sum(spread.communicator(), count); };
  ASSERT_EQ(spread.global_element_count(), whole.element_count());
  EXPECT_EQ(spread.first_element(),
            ranks::sum_before(spread.communicator(), std::int64_t{spread.element_count()}));
  EXPECT_EQ(spread.global_mortar_count(), whole.mortar_count());
  EXPECT_EQ(total(spread.element_count()), whole.element_count());
  EXPECT_EQ(total(spread.interface_count()), whole.interface_count());
  EXPECT_EQ(total(spread.boundary_count()), whole.boundary_count());
  EXPECT_NEAR(spread.element_count(), 1.0 * whole.element_count() / spread.communicator().size(),
              1 << whole.dimension());
  EXPECT_EQ(spread.levels(queue), own_part(spread, whole.levels(queue)));
  EXPECT_EQ(faces_of(queue, spread), own_part(spread, faces_of(queue, whole)));
}

TEST(OnRanks, a_tree_adapts_as_on_one_rank_and_stays_evenly_dealt) {
  Queue const queue;
  reference::Random random(1);
  for (int dimension = 1; dimension <= 3; ++dimension) {
    for (int periodic : {0, 7, 2}) {
      SCOPED_TRACE(testing::Message() << dimension << "D, periodic axes " << periodic);
      Twins trees(queue, {dimension, {}, 1, {periodic == 7, periodic > 0, periodic == 7}}, periodic % 3);
      for (int pass = 0; pass < 10; ++pass) {
        expect_part_of(queue, trees.whole, trees.spread);
        trees.adapt(queue, scattered_marks(trees.whole.element_count(), pass < 7 ? 4 : 0, random));
      }
    }
  }
}

TEST(OnRanks, the_balance_spreads_through_all_ranks_down_to_the_last_level) {
  Queue const queue;
  for (int dimension = 1; dimension <= 3; ++dimension) {
    Twins trees(queue, {dimension}, 0);
    auto const split_first = [&] {
      std::vector<Mark> marks(trees.whole.element_count(), Mark::keep);
      marks[0] = Mark::refine;
      trees.adapt(queue, marks);
    };
    for (int level = 0; level < trees.whole.max_level(); ++level) split_first();
    expect_part_of(queue, trees.whole, trees.spread);
    test::expect_refusal(split_first, {"beyond level"});
  }
}

TEST(OnRanks, levels_come_in_pieces_of_any_length) {
  Queue const queue;
  Communicator const all = test::all_ranks();
  auto const from_last = [&](Domain const& domain, std::vector<std::uint8_t> levels) {
    // The first rank gives one element, and the last all others.
    if (all.size() > 1 && all.rank() == all.size() - 1) levels.erase(levels.begin());
    if (all.rank() < all.size() - 1) levels.resize(all.rank() == 0 ? 1 : 0);
    return Tree::from_levels(queue, all, domain, levels);
  };
  Tree const whole = Tree(queue, {2}, 2).refined(queue, {{}, {0.3, 0.6}});
  expect_part_of(queue, whole, from_last({2}, whole.levels(queue)));
  test::expect_refusal([&] { from_last({1}, {1, 2, 3, 4, 5, 6, 7, 7}); }, {"balance"});
  test::expect_refusal([&] { from_last({1}, {2, 1, 2}); }, {"number 1 cannot have level 1"});
  test::expect_refusal([&] { from_last({2}, {1, 1, 1}); }, {"does not end"});
  test::expect_refusal([&] { from_last({1}, {0, 0}); }, {"number 1 cannot have level 0"});
}

TEST(OnRanks, results_have_the_bits_of_one_rank) {
  for (int turn = 0; turn < 7; ++turn) {
    Scheme const scheme{
        1 + turn,
        static_cast<Flux>(1 + turn),
        turn == 3 || turn == 4 ? static_cast<VolumeIntegral>(turn - 3) : VolumeIntegral::shock_capturing,
        static_cast<Flux>(4 + turn % 4),
        Flux::hll,
        {IndicatorVariable::density_pressure, 0.5, 0.001, turn != 5}};
    expect_bits_of_one_rank(Euler<1>{}, scheme, 4);
    expect_bits_of_one_rank(Euler<2>{}, scheme, 3);
    if (turn < 4 || turn == 6) expect_bits_of_one_rank(Euler<3>{}, scheme, turn < 3 ? 2 : 1);
  }
  expect_bits_of_one_rank(Advection<3>{{0.2, -0.7, 0.5}}, {2, Flux::llf, VolumeIntegral::shock_capturing}, 3);
}

TEST(OnRanks, there_may_be_more_ranks_than_elements) {
  Scheme const scheme{3, Flux::llf, VolumeIntegral::shock_capturing, Flux::ranocha};
  expect_bits_of_one_rank(Euler<1>{}, scheme, 0);
  expect_bits_of_one_rank(Euler<3>{}, scheme, 0);
}

TEST(OnRanks, the_callers_ghosts_serve_smoothing_and_mortars) {
  Queue const queue;
  reference::Random random(2);
  Twins trees(queue, {3}, 2);
  trees.adapt(queue, scattered_marks(64, 9, random));
  Tree const& tree = trees.spread;
  auto halo = DistributedScatter::for_ghosts(queue, tree.communicator(), tree.element_count(), tree.ghosts());
  auto const whole = random.reals(trees.whole.element_count(), 0, 1);
  auto own = own_part(tree, whole);
  own.resize(halo.to_extent());
  auto const alpha = to_device(queue, "alpha", own);
  halo.forward(queue, alpha, alpha);
  auto const smoothed = [&](Tree const& on, Span<double> const& raw) {
    auto const result = allocate<double>(queue, "smoothed", on.element_count());
    smooth_blending(queue, on, raw, result);
    return to_host(queue, result);
  };
  EXPECT_EQ(smoothed(tree, alpha), own_part(tree, smoothed(trees.whole, to_device(queue, "alpha", whole))));

  // A constant in each element is the trace on its mortars.
  std::vector<double> values, expected;
  for (double value : to_host(queue, alpha)) values.insert(values.end(), 8, value);
  for (Mortar const& mortar : to_host(queue, tree.mortars()))
    expected.insert(expected.end(), 16, values[std::size_t{8} * mortar.large]);
  MortarPlan const plan(queue, tree, 1);
  auto const traces = plan.make_values(queue, "traces", 1);
  plan.prolong(queue, state_from(queue, values, 8, 1), traces);
  EXPECT_LE(reference::relative_error(to_host(queue, traces), expected), 1e-15);
}

TEST(OnRanks, all_report_the_first_unphysical_state) {
  Queue const queue;
  Discretization method(queue, Tree(queue, test::all_ranks(), {2}, 3), Euler<2>{}, {});
  auto const with_vacuum = [&](std::initializer_list<int> elements) {
    auto values = random_values(64, 16, 4);
    for (int element : elements) values[element * 16 * 4 + 20] = 0;
    return state_from(queue, own_part(method.tree(), values), 16, 4);
  };
  rhs_of(queue, method, with_vacuum({61, 37}), 0.25);
  rhs_of(queue, method, with_vacuum({2}), 0.125);
  test::expect_refusal<UnphysicalState>([&] { method.stable_step(queue, 1, with_vacuum({}), 1); },
                                        {"time 0.25", "element 37"});
  EXPECT_GT(method.stable_step(queue, 1, with_vacuum({}), 1), 0);
}

TEST(OnRanks, bad_input_on_one_rank_is_refused_on_all) {
  Queue const queue;
  Communicator const all = test::all_ranks();
  Tree const tree(queue, all, {2}, 3), finer(queue, all, {2}, 5);
  int const length = tree.element_count() + (all.rank() == all.size() - 1 ? 1 : 0);
  auto const state = [&](int elements) { return allocate_view<State>(queue, "u", elements, 4, 1); };
  test::expect_refusal([&] { (void)tree.adapted(queue, allocate<Mark>(queue, "mine", length)); }, {"'mine'"});
  test::expect_refusal([&] { transfer(queue, tree, tree, 1, state(length), state(tree.element_count())); },
                       {"'u' is"});
  test::expect_refusal(
      [&] { transfer(queue, tree, finer, 1, state(tree.element_count()), state(finer.element_count())); },
      {"1024 new elements"});
  test::expect_refusal([&] { write_checkpoint(queue, "unused", {tree, state(length)}); }, {"'u' is"});
}

TEST(OnRanks, a_warm_step_allocates_nothing_and_a_rank_holds_only_its_share) {
  Queue const queue;
  Communicator const all = test::all_ranks();
  double const peak = peak_bytes([&] {
    Discretization method(queue, Tree(queue, all, {2}, 7), Advection<2>{{1, 1}},
                          {3, Flux::llf, VolumeIntegral::shock_capturing});
    // A stretch of the curve is at most two patches, whose rims grow with the root of their area.
    EXPECT_LE(method.tree().ghosts().extent(0), 8 * std::sqrt(method.tree().element_count()));
    State const u = state_from(queue, random_values(method.tree().element_count(), 16, 1), 16, 1);
    method.step(queue, 0, 1e-4, u);
    EXPECT_EQ(test::cost_of([&] { method.step(queue, 0, 1e-4, u); }).allocations, 0);
  });
  double const copies = peak * all.size() / (sizeof(double) * 16 * 128 * 128);
  EXPECT_TRUE(2 < copies && copies < 3.5) << copies;
}

TEST(OnRanks, a_checkpoint_does_not_depend_on_their_number) {
  Queue const queue;
  Communicator const all = test::all_ranks();
  std::string const path = testing::TempDir() + "trowel_dg_" +
                           std::to_string(ranks::max(all, std::int64_t{std::random_device()()}));
  std::string const own_path = path + "_" + std::to_string(all.rank());
  auto const content = [](std::string const& name) {
    std::ifstream file(name, std::ios::binary);
    return std::string(std::istreambuf_iterator<char>(file), {});
  };
  reference::Random random(1);
  for (int level : {0, 3}) {
    Twins trees(queue, {2, {-1, 0.1}, 0.3, {false, true}}, level);
    if (level > 0) trees.adapt(queue, scattered_marks(64, 5, random));
    auto const values = random_values(trees.whole.element_count(), 4, 3);
    write_checkpoint(queue, own_path, {trees.whole, state_from(queue, values, 4, 3), 0.1, 12, "note"});
    write_checkpoint(
        queue, path,
        {trees.spread, state_from(queue, own_part(trees.spread, values), 4, 3), 0.1, 12, "note"});
    EXPECT_TRUE(content(path) == content(own_path));

    Checkpoint const back = read_checkpoint(queue, all, path);
    expect_part_of(queue, trees.whole, back.tree);
    EXPECT_EQ(to_host(queue, back.u), own_part(back.tree, values));
    EXPECT_TRUE(back.time == 0.1 && back.steps == 12 && back.note == "note");
    test::expect_refusal<Error>([&] { write_checkpoint(queue, path + "/absent", back); }, {"/absent"});
  }

  // The last rank's disk is full.
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  rlimit const tight{all.rank() == all.size() - 1 ? 1000 : usual.rlim_cur, usual.rlim_max};
  Checkpoint later = read_checkpoint(queue, all, path);
  ++later.steps;
  auto const handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  test::expect_refusal<Error>([&] { write_checkpoint(queue, path, later); }, {path, "cannot be written"});
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_TRUE(content(path) == content(own_path));

  std::string const whole = content(own_path);
  for (std::size_t place : {std::size_t{0}, std::size_t{120}, whole.size() / 2, whole.size() - 9}) {
    std::string changed = whole;
    changed[place] ^= 1;
    std::ofstream(own_path, std::ios::binary) << changed;
    test::expect_refusal<ParseError>([&] { read_checkpoint(queue, all, own_path); },
                                     {place == 0 ? "no checkpoint" : "damaged"});
  }
  std::filesystem::remove(own_path);
  if (all.rank() == 0) std::filesystem::remove(path);
}
}  // namespace
}  // namespace trowel::dg::fixtures
