#include <qr/problems.hpp>

#include <cmath>

namespace trowel::test {
namespace {
using reference::relative_error;

void expect_as_svd(SparseRows const& a, QrOptions const& options) {
  Values const b = reference::standard_right_hand_side(a.rows());
  auto const [rank, shortest] = reference::solve_by_svd(a, b);
  SparseQr qr(Queue(), on_device(a), options);
  Solution const found = solve(qr);
  EXPECT_EQ(qr.rank(), rank);
  EXPECT_TRUE(found.reliable);
  double const least = reference::residual_norm(a, shortest, b), slack = 1e-8 * reference::euclidean_norm(b);
  EXPECT_NEAR(reference::residual_norm(a, found.x, b), least, slack);
  EXPECT_NEAR(found.residual_norms[0], least, slack);
  if (rank > 0 && (rank == a.cols || a.rows() < a.cols)) {
    EXPECT_LT(relative_error(found.x, shortest), 1e-7);
  }
}

/// Q [R; 0] Eᵀ z = A z for a random z, and Q keeps lengths.
void expect_factors_of(SparseRows const& a, SparseQr const& qr) {
  Queue const queue;
  SparseRows const r = rows_of_r(qr);
  ASSERT_EQ(r.rows(), qr.rank());
  for (int i = 0; i < r.rows(); ++i) ASSERT_EQ(r.columns[r.offsets[i]], i);
  Values const z = reference::Random(5).reals(a.cols), az = a.times(z);
  Values ordered;
  for (int column : qr.column_order()) ordered.push_back(z[column]);
  Values rz = r.times(ordered);
  rz.resize(a.rows());
  auto const x = to_device(queue, "x", rz);
  qr.apply_q(queue, x);
  EXPECT_LT(relative_error(to_host(queue, x), az), 1e-10);
  EXPECT_NEAR(reference::euclidean_norm(rz), reference::euclidean_norm(az),
              1e-10 * reference::euclidean_norm(az));
  qr.apply_qt(queue, x);
  EXPECT_LT(relative_error(to_host(queue, x), rz), 1e-12);
}

TEST(SparseQr, agrees_with_the_svd_for_any_shape_rank_and_order) {
  for (int seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    reference::Random random(seed);
    SparseRows a = random_rows(random, 1 + random.below(70), 1 + random.below(45), 2 + random.below(12));
    a = with_dependent_columns(random, a, seed % 4 * 3);
    if (seed % 3 == 0) a = a.transposed();
    expect_as_svd(a, {static_cast<QrOrdering>(seed % 5)});
  }
}

TEST(SparseQr, q_times_r_is_the_matrix_for_fronts_of_every_kind) {
  reference::Random random(3);
  for (SparseRows const& a :
       {from_rows({{1, 1, 0}, {1, 1, 0}, {0, 0, 1}}), reference::grid_gradient(9),
        reference::grid_convection(8), with_dependent_columns(random, random_rows(random, 300, 250, 5), 30),
        with_dependent_columns(random, random_rows(random, 2500, 90, 60), 9)}) {
    expect_factors_of(a, SparseQr(Queue(), on_device(a)));
  }
}

TEST(SparseQr, r_of_a_matrix_with_equal_columns_has_its_gram_matrix_in_the_column_order) {
  SparseQr const qr(Queue(), on_device(from_rows({{1, 1, 0}, {1, 1, 0}, {0, 0, 1}})));
  EXPECT_EQ(qr.rank(), 2);
  double const gram[3][3] = {{2, 2, 0}, {2, 2, 0}, {0, 0, 1}};
  std::vector<int> const order = qr.column_order();
  SparseRows const r = rows_of_r(qr);
  for (int j = 0; j < 3; ++j) {
    Values unit(3);
    unit[j] = 1;
    Values const column = r.transposed().times(r.times(unit));
    for (int i = 0; i < 3; ++i) EXPECT_NEAR(column[i], gram[order[i]][order[j]], 1e-14) << i << ", " << j;
  }
}

TEST(SparseQr, r_has_the_same_bits_for_every_budget_and_queue) {
  reference::Random random(4);
  Matrix const a = on_device(with_dependent_columns(random, reference::grid_gradient(11), 5));
  SparseQr whole(Queue(), a);
  EXPECT_EQ(whole.rank(), 11 * 11 * 11);
  EXPECT_EQ(whole.forecast().stages, 1);
  QrOptions options;
  std::size_t const least = whole.forecast().least_budget;
  for (std::size_t budget : {least, 2 * least}) {
    options.memory_budget = budget;
    SparseQr staged(Queue::independent(), a, options);
    EXPECT_GE(staged.forecast().stages, 3);
    EXPECT_LE(staged.forecast().working_bytes, budget);
    EXPECT_EQ(staged.column_order(), whole.column_order());
    EXPECT_TRUE(rows_of_r(staged).values == rows_of_r(whole).values);
    EXPECT_TRUE(solve(staged).x == solve(whole).x);
  }
  options.memory_budget = least - 1;
  expect_refusal<OutOfMemory>([&] { SparseQr::analyse(Queue(), a, options); },
                              {"budget", std::to_string(least)});
}

TEST(SparseQr, the_forecast_comes_first_and_holds) {
  Queue const queue;
  Matrix const a = on_device(reference::grid_gradient(8));
  SparseQr qr = SparseQr::analyse(queue, a);
  expect_refusal<Error>([&] { qr.rank(); }, {"factorize()"});
  for (QrOrdering ordering : {QrOrdering::colamd, QrOrdering::amd, QrOrdering::metis})
    EXPECT_LE(qr.forecast().flops, SparseQr::analyse(queue, a, {ordering}).forecast().flops);
  qr.factorize(queue, a);
  EXPECT_NEAR(qr.statistics().flops, qr.forecast().flops, 0.05 * qr.forecast().flops);
  EXPECT_LE(static_cast<std::int64_t>(rows_of_r(qr).values.size()), qr.forecast().r_entries);
}

TEST(SparseQr, new_values_reuse_the_analysis_even_if_a_singleton_vanishes) {
  SparseRows a = from_rows({{2, 1, 0}, {0, 1, 1}, {0, 1, -1}, {0, 0, 3}});
  SparseQr qr(Queue(), on_device(a));
  EXPECT_EQ(qr.forecast().singletons, 1);
  a.values = {1, 1, 2, 1, 1, 1, 2};
  qr.factorize(Queue(), on_device(a));
  EXPECT_LT(relative_error(solve(qr, a.times({1, 2, 3})).x, {1, 2, 3}), 1e-14);

  SparseRows other = a;
  other.columns[0] = 2;
  expect_refusal([&] { qr.factorize(Queue(), on_device(other)); }, {"pattern of row 0"});
  EXPECT_EQ(qr.rank(), 3);
  a.values[0] = 0;
  qr.factorize(Queue(), on_device(a));
  EXPECT_EQ(qr.rank(), 2);
  EXPECT_LT(relative_error(solve(qr, a.times({1, 2, 3})).x, {0, 2, 3}), 1e-14);
}

TEST(SparseQr, a_lost_singleton_may_outgrow_the_budget_but_not_in_the_natural_order) {
  SparseRows const regular = from_rows({{1, 1, 1}, {0, 1, 1}, {0, 0, 1}});
  SparseRows singular = regular;
  singular.values[0] = 0;
  QrOptions options;
  options.memory_budget = 1;
  SparseQr qr(Queue(), on_device(regular), options);
  expect_refusal<OutOfMemory>([&] { qr.factorize(Queue(), on_device(singular)); }, {"budget is 1 bytes"});
  qr.factorize(Queue(), on_device(regular));
  EXPECT_EQ(qr.rank(), 3);

  options = {QrOrdering::natural};
  options.memory_budget = SparseQr::analyse(Queue(), on_device(regular), options).forecast().least_budget;
  SparseQr natural(Queue(), on_device(regular), options);
  natural.factorize(Queue(), on_device(singular));
  EXPECT_EQ(natural.rank(), 2);
}

TEST(SparseQr, solves_several_right_hand_sides_in_either_layout) {
  Queue const queue;
  SparseQr qr(queue, on_device(from_rows({{1, 0, 1, 0}, {0, 1, 0, 1}})));
  auto const b = to_device(queue, "b", Values{1, 4, 0, 2, 6, 0}), x = allocate<double>(queue, "x", 12);
  qr.solve(queue, Kokkos::View<double const**, Kokkos::LayoutRight>(b.data(), 2, 3),
           Kokkos::View<double**, Kokkos::LayoutLeft>(x.data(), 4, 3));
  EXPECT_LT(relative_error(to_host(queue, x), {0.5, 1, 0.5, 1, 2, 3, 2, 3, 0, 0, 0, 0}), 1e-15);
}

TEST(SparseQr, empty_and_zero_matrices_have_rank_0) {
  for (auto [rows, cols] : {std::pair{0, 0}, {3, 0}, {0, 3}, {7, 1}, {2, 5}, {4, 4}}) {
    SparseRows a{cols};
    for (; a.rows() < rows; a.end_row())
      if (rows == 4) a.add(a.rows(), 0);
    SparseQr qr(Queue(), on_device(a));
    Solution const found = solve(qr);
    EXPECT_EQ(qr.rank(), 0);
    EXPECT_TRUE(found.reliable);
    EXPECT_EQ(found.x, Values(cols, 0));
    EXPECT_DOUBLE_EQ(found.residual_norms[0],
                     reference::euclidean_norm(reference::standard_right_hand_side(rows)));
  }
}

TEST(SparseQr, the_scale_changes_neither_rank_nor_residual) {
  for (double s : {1e150, 1e-150, 1e300, 1e-300}) {
    SparseQr qr(Queue(), on_device(from_rows({{s, 0}, {0, s}, {s, s}})));
    Solution const found = solve(qr, {0, 1, 4});
    EXPECT_EQ(qr.rank(), 2);
    EXPECT_TRUE(found.reliable);
    EXPECT_LT(relative_error(found.x, {1 / s, 2 / s}), 1e-14);
    EXPECT_NEAR(found.residual_norms[0], std::sqrt(3.0), 1e-14);
    Solution const exact = solve(qr, {1, 2, 3});
    EXPECT_TRUE(exact.reliable);
    EXPECT_LT(relative_error(exact.x, {1 / s, 2 / s}), 1e-14);
  }
  SparseQr tiny(Queue(), on_device(from_rows({{1e-300}})));
  EXPECT_FALSE(solve(tiny, {1e300}).reliable);
}

/// 1 on the diagonal and -1 above: no pivot is small, but one singular value is about 2^-n.
SparseRows deceptive_triangle(int n) {
  SparseRows a{n};
  for (; a.rows() < n; a.end_row())
    for (int j = a.rows(); j < n; ++j) a.add(j, j == a.rows() ? 1 : -1);
  return a;
}

TEST(SparseQr, repairs_an_r_that_is_nearly_singular_without_a_small_pivot) {
  SparseRows const a = deceptive_triangle(60);
  SparseRows wide = a.transposed();
  ++wide.cols;
  for (QrOrdering ordering : {QrOrdering::best, QrOrdering::natural}) {
    expect_as_svd(a, {ordering});
    expect_as_svd(wide, {ordering});
    SparseQr const qr(Queue(), on_device(a), {ordering});
    EXPECT_EQ(qr.rank(), 59);
    EXPECT_GT(qr.statistics().repairs, 0);
    expect_factors_of(a, qr);
  }
  SparseQr unrepaired(Queue(), on_device(a), {QrOrdering::best, {}, 0.0});
  EXPECT_FALSE(unrepaired.reliable());
  EXPECT_FALSE(solve(unrepaired).reliable);
}

/// Blocks of `size` columns with `diagonal` and, above it, -1. Each has a singular value of about
/// diagonal^size.
SparseRows bidiagonal_blocks(int blocks, int size, double diagonal) {
  SparseRows a{blocks * size};
  for (; a.rows() < a.cols; a.end_row()) {
    a.add(a.rows(), diagonal);
    if ((a.rows() + 1) % size != 0) a.add(a.rows() + 1, -1);
  }
  return a;
}

TEST(SparseQr, repairs_an_r_whose_inverse_overflows_or_that_has_hundreds_of_tiny_singular_values) {
  for (auto const& [blocks, size] : {std::pair{1, 60}, {3, 50}, {300, 2}}) {
    SparseRows const a = bidiagonal_blocks(blocks, size, 1e-9);
    SparseQr qr(Queue(), on_device(a));
    Solution const found = solve(qr, Values(a.rows(), 1));
    EXPECT_EQ(qr.rank(), blocks * (size - 1));
    EXPECT_TRUE(found.reliable);
    // Each block's last row is as good as zero, and all others can be met.
    EXPECT_NEAR(reference::residual_norm(a, found.x, Values(a.rows(), 1)), std::sqrt(blocks), 1e-6);
  }
}

TEST(SparseQr, the_shortest_solution_does_not_suffer_from_a_poor_basis_of_rows) {
  // Each row mixes the same 24 vectors. A is well conditioned, but its first 24 rows are far less so.
  for (int seed = 0; seed < 6; ++seed) {
    reference::Random random(seed);
    std::vector<Values> mixtures(40), vectors(60);
    for (Values& mixture : mixtures) mixture = random.reals(24);
    for (Values& entries : vectors) entries = random.reals(24);
    for (int k = 0; k < 24; ++k) mixtures[1][k] = mixtures[0][k] + 1e-2 * mixtures[1][k];
    SparseRows const by_entry = from_rows(vectors);
    for (Values& mixture : mixtures) mixture = by_entry.times(mixture);
    expect_as_svd(from_rows(mixtures), {QrOrdering::natural});
  }
}

TEST(SparseQr, exchanges_a_poor_basis_of_a_well_conditioned_range) {
  SparseQr qr(Queue(), on_device(from_rows({{1, 1, 0}, {0, 1e-10, 1}, {0, 0, 0}})), {QrOrdering::natural});
  EXPECT_EQ(qr.rank(), 2);
  EXPECT_LT(solve(qr).solution_norms[0], 3);
}

TEST(SparseQr, a_repair_loses_no_direction_among_columns_of_very_different_sizes) {
  for (int seed = 0; seed < 33; ++seed) {
    SCOPED_TRACE(seed);
    // A product of sparse factors. Scaling its columns changes neither the rank nor the least residual.
    reference::Random random(seed);
    SparseRows const left = random_rows(random, 90, 60, 6), right = random_rows(random, 100, 60, 6);
    std::vector<Values> columns;
    for (int j = 0; j < right.rows(); ++j) {
      Values mixture(right.cols);
      for (auto k = right.offsets[j]; k < right.offsets[j + 1]; ++k)
        mixture[right.columns[k]] = right.values[k];
      columns.push_back(left.times(mixture));
      columns.back().resize(right.rows());
    }
    SparseRows a = from_rows(columns).transposed();
    Values const b = reference::standard_right_hand_side(a.rows());
    auto const [rank, x] = reference::solve_by_svd(a, b);
    double const least = reference::residual_norm(a, x, b);
    Values const exponents = random.reals(a.cols);
    for (std::size_t k = 0; k < a.values.size(); ++k) a.values[k] *= std::pow(1e3, exponents[a.columns[k]]);

    SparseQr qr(Queue(), on_device(a), {QrOrdering::natural});
    Solution const found = solve(qr);
    EXPECT_EQ(qr.rank(), rank);
    EXPECT_TRUE(found.reliable);
    EXPECT_NEAR(reference::residual_norm(a, found.x, b), least, 1e-6 * least);
  }
}

TEST(SparseQr, follows_the_callers_order_and_tolerance) {
  Matrix const a = on_device(from_rows({{1, 1, 1}, {1, 2, 1}, {1, 3, 1.001}}));
  EXPECT_EQ(SparseQr(Queue(), a, {QrOrdering::given, {2, 0, 1}}).column_order(), (std::vector{2, 0, 1}));
  EXPECT_EQ(SparseQr(Queue(), a, {QrOrdering::natural, {}, 1e-2}).rank(), 2);
  expect_refusal([&] { SparseQr(Queue(), a, {QrOrdering::given, {2, 0, 2}}); }, {"order[2] = 2"});
  expect_refusal([&] { SparseQr(Queue(), a, {QrOrdering::given, {0}}); }, {"1 entries for 3 columns"});
  expect_refusal([&] { SparseQr(Queue(), a, {QrOrdering::best, {}, -1.0}); }, {"tolerance", "-1"});
}

SparseRows identity_above_ones(int n) {
  SparseRows a{n};
  for (; a.rows() < n; a.end_row()) a.add(a.rows(), 1);
  for (int j = 0; j < n; ++j) a.add(j, 1);
  a.end_row();
  return a;
}

TEST(SparseQr, a_dense_row_is_solved_if_r_fits_and_named_if_not) {
  SparseQr qr(Queue(), on_device(identity_above_ones(1000)));
  EXPECT_NEAR(solve(qr).residual_norms[0], 126.1118384776, 1e-9);
  expect_refusal<OutOfMemory>([] { SparseQr(Queue(), on_device(identity_above_ones(1'000'000))); },
                              {"row 1000000 is dense"});
}

TEST(SparseQr, a_very_tall_matrix_is_solved_or_refused_by_its_budget) {
  reference::Random random(6);
  // Five rows have 8 entries, which is 10%. An odd step meets no column twice.
  constexpr int lengths[] = {0, 1, 1, 2, 4};
  SparseRows a{16};
  for (; a.rows() < 4'000'000; a.end_row()) {
    int const first = random.below(16), step = 1 + 2 * random.below(8);
    for (int k = 0; k < lengths[a.rows() % 5]; ++k) a.add((first + k * step) % 16, random.real());
  }
  ASSERT_EQ(a.values.size(), 6'400'000U);
  Values const x = random.reals(a.cols);
  Matrix const matrix = on_device(a);
  SparseQr qr(Queue(), matrix);
  EXPECT_LT(relative_error(solve(qr, a.times(x)).x, x), 1e-11);
  expect_refusal<OutOfMemory>(
      [&] {
        SparseQr(Queue(), matrix, {QrOrdering::natural, {}, {}, 1 << 20});
      },
      {"budget is 1048576 bytes"});
}

TEST(SparseQr, refuses_bad_input_by_position) {
  Queue const queue;
  expect_refusal(
      [&] {
        SparseQr(queue, on_device(from_rows({{1, 0, 2}, {0, 1, NAN}})));
      },
      {"nan at row 1, column 2"});
  auto const spoilt = on_device({2, {0, 1}, {0}, {1}});
  Kokkos::deep_copy(spoilt.graph.entries, 2);
  expect_refusal([&] { SparseQr(queue, spoilt); }, {"SparseQr: row 0 names column 2"});
  expect_refusal([&] { on_device({2, {0, 0, 1}, {2}, {1}}); }, {"make_crs_matrix: row 1 names column 2"});
  expect_refusal([&] { on_device({2, {0, 5, 1}, {0}, {1}}); }, {"make_crs_matrix", "must rise"});
  expect_refusal([&] { on_device({-2, {0}, {}, {}}); }, {"make_crs_matrix", "-2 columns"});
  expect_refusal([&] { on_device({2, {0, 2}, {0, 1}, {1}}); }, {"2 column numbers and 1 values", "need 2"});
  expect_refusal([&] { on_device({2, {}, {}, {}}); }, {"no offsets"});
  SparseQr qr(queue, on_device(from_rows({{1, 0}, {0, 1}, {1, 1}})));
  expect_refusal([&] { solve(qr, {1, INFINITY, 3}); }, {"inf at row 1"});
  expect_refusal([&] { solve(qr, {1, 2}); }, {"b[2 x 1]", "b[3 x k]"});
  expect_refusal([&] { qr.apply_q(queue, to_device(queue, "x", Values{1, 2})); }, {"2 rows"});
}

TEST(SparseQr, dumps_a_front) {
  SparseQr const qr(Queue(), on_device(from_rows({{3}, {4}})));
  EXPECT_EQ(qr.dump_front(0),
            "front 0: 2 x 1, 1 pivots, rank 1, 0 contribution rows, parent -1, stage 0\n"
            "rows: 0 1\ncolumns: 0\nstaircase: 2\ncolumn 0\n  R: -5\n  tau, v: 1.6 0.5\n");
  expect_refusal([&] { qr.dump_front(1); }, {"front 1", "[0, 1)"});
}

TEST(DenseQrBatch, each_matrix_has_its_own_scale_rank_and_solution) {
  Queue const queue;
  for (auto [rows, cols] : {std::pair{50, 37}, {4, 9}}) {
    constexpr int count = 5;
    reference::Random random(rows);
    Values all, all_b, expected, residuals, lengths;
    std::vector<int> ranks;
    for (int k = 0; k < count; ++k) {
      std::vector<Values> matrix(rows);
      for (Values& row : matrix) row = k == 3 ? Values(cols) : random.reals(cols);
      if (k == 1) matrix[1] = matrix[0];
      Values const b = random.reals(rows);
      auto const [rank, x] = reference::solve_by_svd(from_rows(matrix), b);
      double const scale = std::pow(1e50, k - 2);
      for (Values const& row : matrix)
        for (double value : row) all.push_back(value * scale);
      for (double value : b) all_b.push_back(value * scale);
      expected.insert(expected.end(), x.begin(), x.end());
      ranks.push_back(rank);
      residuals.push_back(reference::residual_norm(from_rows(matrix), x, b));
      lengths.push_back(reference::euclidean_norm(x));
    }
    using Vectors = Kokkos::View<double**, Kokkos::LayoutRight>;
    auto const values = to_device(queue, "a", all), b = to_device(queue, "b", all_b);
    auto const x = allocate_view<Vectors>(queue, "x", count, cols);
    DenseQrBatch batch(queue, Kokkos::View<double***, Kokkos::LayoutRight>(values.data(), count, rows, cols));
    EXPECT_EQ(batch.ranks(), ranks);
    QrSolveReport const report = batch.solve(queue, Vectors(b.data(), count, rows), x);
    EXPECT_TRUE(report.reliable);
    EXPECT_LT(relative_error(report.solution_norms, lengths), 1e-12);
    for (int k = 0; k < count; ++k)
      EXPECT_NEAR(report.residual_norms.at(k) / std::pow(1e50, k - 2), residuals[k], 1e-12);
    EXPECT_LT(relative_error(to_host(queue, x), expected), 1e-12);
  }
}
}  // namespace
}  // namespace trowel::test
