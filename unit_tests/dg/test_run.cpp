// What a run adds to the right-hand side: adaptation, integrals and checkpoints.
#include <dg/fixtures.hpp>
#include <dg/peak_memory.hpp>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>

namespace trowel::dg::fixtures {
namespace {
Span<Mark> random_marks(Queue const& queue, int elements, reference::Random& random) {
  std::vector<Mark> marks(elements);
  for (Mark& mark : marks) mark = random.below(elements) < 2 ? Mark::refine : Mark::coarsen;
  return to_device(queue, "marks", marks);
}

/// Of the given degree in each coordinate.
State polynomial(Queue const& queue, DiscretizationBase const& method) {
  int const degree = method.scheme().degree;
  std::vector<double> values;
  for (auto const [x, y, z] : to_host(queue, method.node_positions(queue))) {
    for (int v = 0; v < method.variables(); ++v)
      values.push_back(std::pow(x * (1 - y) * (0.5 + z), degree) + v * y - z);
  }
  return state_from(queue, values, node_count(method.tree().dimension(), degree), method.variables());
}

template <class Equations>
void expect_exact_and_conservative_transfer(int degree) {
  constexpr int dimension = Equations::dimension, variables = Equations::variables;
  SCOPED_TRACE(testing::Message() << dimension << "D, degree " << degree);
  Queue const queue;
  reference::Random random(degree);
  Discretization method(queue, Tree(queue, {dimension}, 1).refined(queue, {{}, {0.5, 0.5, 0.5}}), Equations{},
                        {degree});
  int const nodes = node_count(dimension, degree);
  State smooth = polynomial(queue, method);
  for (int pass = 0; pass < 4; ++pass) {
    Tree const before = method.tree();
    State const rough =
        state_from(queue, random_values(before.element_count(), nodes, variables), nodes, variables);
    auto const totals = method.integrals(queue, rough).conserved;
    method.adapt(queue, random_marks(queue, before.element_count(), random), smooth);
    EXPECT_LE(reference::relative_error(to_host(queue, smooth), to_host(queue, polynomial(queue, method))),
              1e-13);
    State const moved = method.make_state(queue, "moved");
    transfer(queue, before, method.tree(), degree, rough, moved);
    EXPECT_LE(reference::relative_error(method.integrals(queue, moved).conserved, totals), 1e-14);
  }
}

TEST(Adaptation, keeps_polynomials_and_integrals) {
  for (int degree : {1, 2, 3, 7}) {
    expect_exact_and_conservative_transfer<Euler<1>>(degree);
    expect_exact_and_conservative_transfer<Euler<2>>(degree);
    expect_exact_and_conservative_transfer<Advection<3>>(degree);
  }
}

TEST(Adaptation, keeps_a_free_stream_and_spares_a_state_that_is_still_held) {
  Queue const queue;
  reference::Random random(1);
  Discretization method(queue, Tree(queue, {2}, 3), Euler<2>{},
                        {3, Flux::hll, VolumeIntegral::shock_capturing, Flux::ranocha});
  auto const stream = [](std::size_t size) {
    std::vector<double> values;
    while (values.size() < size) values.insert(values.end(), {2, 2, 4, 10});
    return values;
  };
  State u = state_from(queue, stream(std::size_t{64} * 16 * 4), 16, 4), held;
  for (int pass = 0; pass < 8; ++pass) {
    std::vector<Mark> marks(u.extent(0), Mark::keep);
    marks[random.below(u.extent_int(0))] = Mark::refine;
    if (pass == 4) held = u;
    method.adapt(queue, to_device(queue, "marks", marks), u);
    method.step(queue, 0, method.stable_step(queue, 0, u, 0.5), u);
  }
  EXPECT_LE(reference::relative_error(to_host(queue, u), stream(u.size())), 1e-13);
  EXPECT_LE(reference::relative_error(to_host(queue, held), stream(held.size())), 1e-13);
  Integrals const totals = method.integrals(queue, u);
  EXPECT_LE(reference::relative_error(totals.conserved, {2, 2, 4, 10}), 1e-14);
  EXPECT_NEAR(totals.entropy.value_or(NAN), 2 * std::log(2.0), 1e-13);
}

TEST(Adaptation, marks_follow_thresholds_and_levels) {
  Queue const queue;
  Tree const tree = Tree::from_levels(queue, {1, {}, 1, {}}, {1, 2, 3, 4, 4});
  auto const marks = [&](std::vector<double> const& indicator) {
    return to_host(queue,
                   mark_elements(queue, tree, to_device(queue, "indicator", indicator), {0.5, 0.1, 2, 3}));
  };
  EXPECT_EQ(marks({0, 0, 0, 1, 0.3}),
            (std::vector{Mark::refine, Mark::keep, Mark::coarsen, Mark::coarsen, Mark::coarsen}));
  EXPECT_EQ(marks({1, 1, 1, 0, 0}),
            (std::vector{Mark::refine, Mark::refine, Mark::keep, Mark::coarsen, Mark::coarsen}));
  test::expect_refusal([&] { marks({1}); }, {"1 values for 5"});
  test::expect_refusal(
      [&] {
        mark_elements(queue, tree, allocate<double>(queue, "i", 5), {0.1, 0.5, 2, 3});
      },
      {"coarsen_below (0.5)"});
  test::expect_refusal(
      [&] {
        transfer(queue, tree, Tree(queue, {1}, 2), 1, allocate_view<State>(queue, "u", 5, 2, 1),
                 allocate_view<State>(queue, "v", 4, 2, 1));
      },
      {"more than one level"});
  test::expect_refusal([&] { Tree::from_levels(queue, {1}, {1, 2, 3, 4, 4}); }, {"balance"});
  test::expect_refusal([&] { Tree::from_levels(queue, {1}, {2, 1, 2}); }, {"number 1 cannot have level 1"});
  test::expect_refusal([&] { Tree::from_levels(queue, {2}, {1, 1, 1}); }, {"does not end"});
}

TEST(Adaptation, a_run_needs_less_than_five_copies_of_the_state) {
  Queue const queue;
  for (int degree : {1, 3, 7}) {
    int const level = degree == 7 ? 2 : 3, nodes = node_count(3, degree);
    std::size_t values = 0;
    auto const run = [&] {
      Discretization method(queue, Tree(queue, {3}, level).refined(queue, {{}, {0.25, 0.5, 0.5}}), Euler<3>{},
                            {degree, Flux::llf, VolumeIntegral::shock_capturing, Flux::ranocha});
      State u = state_from(queue, random_values(method.tree().element_count(), nodes, 5), nodes, 5);
      for (int pass = 0; pass < 3; ++pass) {
        std::vector<Mark> marks(u.extent(0), Mark::keep);
        marks[marks.size() - 9] = Mark::refine;
        method.adapt(queue, to_device(queue, "marks", marks), u);
        values = u.size();
      }
    };
    // A CPU's workspace grows with its threads and not with the mesh, but would outweigh one this small.
    double const peak = peak_bytes(run, detail::on_gpu ? "" : "trowel::dg::workspace");
    double const copies = peak / (sizeof(double) * values);
    EXPECT_TRUE(2 < copies && copies < 5) << "degree " << degree << ": " << copies;
  }
}

TEST(Integrals, are_summed_without_rounding) {
  Queue const queue;
  // Each element's integral is its value.
  Discretization method(queue, Tree(queue, {1, {}, 8}, 3), Advection<1>{}, {1});
  auto const integral = [&](std::vector<double> const& by_element) {
    std::vector<double> values;
    for (double value : by_element) values.insert(values.end(), 2, value);
    return method.integrals(queue, state_from(queue, values, 2, 1)).conserved[0];
  };
  EXPECT_EQ(integral({1e300, 3, -1e300, -0.25, 1e-300, 1e30, -1e-300, -1e30}), 2.75);
  EXPECT_EQ(integral({1, -0x1p-1070, -1, 0, 0, -0x1p-1060, 0, 0}), -0x1p-1070 - 0x1p-1060);
  EXPECT_EQ(integral({0x1p1022, 0x1p1022, 0x1p1022, 0x1p1022, -0x1p1022, 0, 0, 0}), 0x3p1022);
  EXPECT_EQ(integral({1, -INFINITY, 0, 0, 0, 0, 0, 0}), -INFINITY);
  EXPECT_TRUE(std::isnan(integral({1, NAN, 0, 0, 0, 0, 0, 0})));
}

TEST(Checkpoint, version_1_is_still_read) {
  // The header, the note "ab", the level of the one element, its two values, and the checksum.
  std::vector<std::uint64_t> words{0x47446c65776f7254,
                                   1,
                                   0x100000001,
                                   0,
                                   0,
                                   0,
                                   0,
                                   0x3ff0000000000000,
                                   0x3fe0000000000000,
                                   7,
                                   2,
                                   1,
                                   2,
                                   1,
                                   0x6261,
                                   0,
                                   0x4000000000000000,
                                   0x4008000000000000,
                                   0};
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    words.back() = (words.back() ^ words[i]) * 0x9e3779b97f4a7c15;
    words.back() ^= words.back() >> 32;
  }
  std::string content(reinterpret_cast<char const*>(words.data()), 8 * words.size());
  content.erase(121, 7).erase(114, 6);

  Queue const queue;
  std::string const path = testing::TempDir() + "trowel_dg_" + std::to_string(std::random_device()());
  std::ofstream(path, std::ios::binary) << content;
  Checkpoint const back = read_checkpoint(queue, path);
  EXPECT_EQ(to_host(queue, back.u), (std::vector<double>{2, 3}));
  EXPECT_TRUE(back.time == 0.5 && back.steps == 7 && back.note == "ab" && back.tree.dimension() == 1);
  content[120] ^= 1;
  std::ofstream(path, std::ios::binary) << content;
  test::expect_refusal<ParseError>([&] { read_checkpoint(queue, path); }, {"checksum"});
  std::filesystem::remove(path);
}

TEST(Checkpoint, comes_back_to_the_bit_and_any_damage_is_noticed) {
  Queue const queue;
  std::string const path = testing::TempDir() + "trowel_dg_" + std::to_string(std::random_device()());
  Tree const tree = Tree(queue, {2, {-1, 0.1}, 0.3, {false, true}}, 1).refined(queue, {{-1, 0}, {-0.9, 0.2}});
  auto const values = random_values(7, 4, 1);
  write_checkpoint(queue, path, {tree, state_from(queue, values, 4, 1), 0.1, 12, "a note"});
  test::expect_refusal([&] { write_checkpoint(queue, path, {tree, {}}); }, {"7 elements"});

  Checkpoint const back = read_checkpoint(queue, path);
  EXPECT_EQ(to_host(queue, back.u), values);
  EXPECT_EQ(back.tree.levels(queue), (std::vector<std::uint8_t>{2, 2, 2, 2, 1, 1, 1}));
  EXPECT_EQ(back.tree.boundary_count(), 5);
  EXPECT_TRUE(back.time == 0.1 && back.steps == 12 && back.note == "a note" && back.u.extent(1) == 4);
  EXPECT_TRUE(back.tree.domain().lower == tree.domain().lower && back.tree.domain().edge == 0.3);

  std::ifstream file(path, std::ios::binary);
  std::string const whole(std::istreambuf_iterator<char>(file), {});
  auto const expect_refused = [&](std::string const& content, std::string const& part) {
    std::ofstream(path, std::ios::binary) << content;
    test::expect_refusal<ParseError>([&] { read_checkpoint(queue, path); }, {path, part});
  };
  for (std::size_t place = 0; place < whole.size(); ++place) {
    std::string changed = whole;
    changed[place] ^= 0x10;
    expect_refused(changed, place == 8 ? "version 18" : "");
    expect_refused(whole.substr(0, place), "cut short");
  }
  std::filesystem::remove(path);
  test::expect_refusal<Error>([&] { read_checkpoint(queue, path); }, {path});
}
}  // namespace
}  // namespace trowel::dg::fixtures
