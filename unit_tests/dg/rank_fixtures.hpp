// Each rank also runs a test's whole problem alone, and compares its own part with that.
#pragma once
#include <dg/fixtures.hpp>
#include <support/ranks.hpp>
#include <trowel/distributed/detail/collectives.hpp>

#include <cstring>

namespace trowel::dg::fixtures {
/// This rank's rows of a table with a row for each element of the whole tree.
template <class T>
std::vector<T> own_part(Tree const& tree, std::vector<T> const& whole) {
  std::int64_t const row = static_cast<std::int64_t>(whole.size()) / tree.global_element_count();
  auto const first = whole.begin() + tree.first_element() * row;
  return {first, first + tree.element_count() * row};
}

inline bool same_bits(std::vector<double> const& a, std::vector<double> const& b) {
  return a.size() == b.size() &&
         (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(double)) == 0);
}

/// Splits a few elements, and asks most of the rest to merge.
inline std::vector<Mark> scattered_marks(std::int64_t elements, int splits, reference::Random& random) {
  std::vector<Mark> marks(elements);
  for (Mark& mark : marks) mark = random.below(30) == 0 ? Mark::keep : Mark::coarsen;
  for (int split = 0; split < splits; ++split) marks[random.below(static_cast<int>(elements))] = Mark::refine;
  return marks;
}

/// One tree, whole and spread.
struct Twins {
  Tree whole, spread;

  Twins(Queue const& queue, Domain const& domain, int level)
      : whole(queue, domain, level), spread(queue, test::all_ranks(), domain, level) {}

  void adapt(Queue const& queue, std::vector<Mark> const& marks) {
    spread = spread.adapted(queue, to_device(queue, "marks", own_part(spread, marks)));
    whole = whole.adapted(queue, to_device(queue, "marks", marks));
  }
};

/// Through steps and adaptations, on a mesh whose mortars and boundaries lie all over.
template <class Equations>
void expect_bits_of_one_rank(Equations const& equations, Scheme const& scheme, int level) {
  constexpr int dimension = Equations::dimension, variables = Equations::variables;
  SCOPED_TRACE(testing::Message() << dimension << "D, " << variables << " variables, degree " << scheme.degree
                                  << ", level " << level);
  Queue const queue;
  reference::Random random(scheme.degree + 10 * dimension);
  Twins trees(queue, {dimension, {-1, -1, -1}, 2, {scheme.degree % 2 == 1, false, true}}, level);
  if (level > 0) trees.adapt(queue, scattered_marks(trees.whole.element_count(), 3, random));
  Discretization alone(queue, trees.whole, equations, scheme),
      together(queue, trees.spread, equations, scheme);
  alone.set_boundary(Skewed{});
  together.set_boundary(Skewed{});
  int const nodes = node_count(dimension, scheme.degree);

  for (int pass = 0; pass < 2; ++pass) {
    auto const values = random_values(alone.tree().element_count(), nodes, variables);
    State whole = state_from(queue, values, nodes, variables);
    State part = state_from(queue, own_part(together.tree(), values), nodes, variables);
    auto const expect_same = [&](char const* what, auto const& of_whole, auto const& of_part) {
      EXPECT_TRUE(same_bits(own_part(together.tree(), of_whole), of_part)) << what << " in pass " << pass;
    };
    expect_same("rhs", rhs_of(queue, alone, whole), rhs_of(queue, together, part));
    expect_same("blending", to_host(queue, alone.blending(queue, whole)),
                to_host(queue, together.blending(queue, part)));
    double const dt = alone.stable_step(queue, 0, whole, 0.1);
    EXPECT_EQ(together.stable_step(queue, 0, part, 0.1), dt);
    alone.step(queue, 0, dt, whole);
    together.step(queue, 0, dt, part);
    expect_same("step", to_host(queue, whole), to_host(queue, part));
    Integrals const expected = alone.integrals(queue, whole), found = together.integrals(queue, part);
    EXPECT_EQ(found.conserved, expected.conserved);
    EXPECT_EQ(found.entropy, expected.entropy);

    auto const marks = scattered_marks(alone.tree().element_count(), 2, random);
    together.adapt(queue, to_device(queue, "marks", own_part(together.tree(), marks)), part);
    alone.adapt(queue, to_device(queue, "marks", marks), whole);
    expect_same("transfer", to_host(queue, whole), to_host(queue, part));
  }
}
}  // namespace trowel::dg::fixtures
