// The ways in which large fronts are cut into tasks, on small fronts under a Machine with low thresholds.
#include <qr/detail/engine.hpp>
#include <qr/problems.hpp>

#include <cmath>

namespace trowel::test {
namespace {
using detail::qr::Machine;

/// Row i starts in column i * cols / rows or later, so that the one front has a staircase.
SparseRows dense_staircase(int rows, int cols) {
  reference::Random random(rows);
  SparseRows a{cols};
  for (; a.rows() < rows; a.end_row())
    for (int j = a.rows() % 2 * (a.rows() * cols / rows); j < cols; ++j) a.add(j, random.real());
  return a;
}

/// Column `copy` becomes a copy of the column before it.
SparseRows with_repeated_column(SparseRows a, int copy) {
  for (std::size_t k = 1; k < a.values.size(); ++k) {
    if (a.columns[k] == copy) a.values[k] = a.columns[k - 1] == copy - 1 ? a.values[k - 1] : 0;
  }
  return a;
}

/// Checks the rank, and that Q R z = A z for a random z.
void expect_factorized_on(Machine const& machine, SparseRows const& a, int rank) {
  namespace qr = detail::qr;
  qr::HostMatrix const matrix{a.rows(), a.cols, a.offsets, a.columns, a.values};
  qr::AnalysisRequest const request{{QrOrdering::natural}, machine};
  qr::Analysis const analysis = qr::analyse(matrix, 1e-9, request);
  qr::Factors factors;
  qr::factorize_fronts(Queue(), analysis, request, matrix, 1e-9, nullptr, factors);
  ASSERT_EQ(factors.live_columns.size(), static_cast<std::size_t>(rank));

  Values const z = reference::Random(1).reals(a.cols),
               rz = qr::times(qr::rows_of_r(analysis.tree, factors), z);
  Values product(a.rows());
  for (int i = 0; i < rank; ++i) product[factors.row_of_pivot[factors.live_columns[i]]] = rz[i];
  qr::apply_q(factors, product);
  EXPECT_LT(reference::relative_error(product, a.times(z)), 1e-12);
}

Machine with_low_thresholds() {
  Machine machine = detail::qr::machine_of(Queue());
  machine.processors = 3;
  machine.slab_rows = 48;
  machine.part_rows = 40;
  machine.least_for_blas = 64;
  return machine;
}

TEST(QrEngine, slabs_parts_and_groups_give_the_factors_also_with_dependent_columns) {
  SparseRows a = dense_staircase(701, 545);
  for (int copy : {1, 31, 32, 127, 200, 544}) a = with_repeated_column(a, copy);
  expect_factorized_on(with_low_thresholds(), a, 545 - 6);
  expect_factorized_on(detail::qr::machine_of(Queue()), a, 545 - 6);
}

TEST(QrEngine, a_group_is_applied_even_if_its_rows_run_out) {
  for (int rows : {70, 170}) expect_factorized_on(with_low_thresholds(), dense_staircase(rows, 650), rows);
}

TEST(QrEngine, tall_fronts_of_any_narrow_width_are_cut_into_slabs) {
  for (int cols : {1, 8, 9, 16, 17, 33})
    expect_factorized_on(with_low_thresholds(), dense_staircase(1003, cols), cols);
}

TEST(QrEngine, contribution_blocks_reach_parents_of_several_groups) {
  expect_factorized_on(with_low_thresholds(), reference::grid_convection(10), 1000);
}

TEST(QrEngine, factors_of_many_megabytes_arrive_whole) {
  expect_factorized_on(detail::qr::machine_of(Queue()), reference::grid_convection(15), 15 * 15 * 15);
}
}  // namespace
}  // namespace trowel::test
