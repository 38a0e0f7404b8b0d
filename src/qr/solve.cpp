// What the Solver does with its factors.
#include <qr/detail/device.hpp>
#include <qr/detail/solver.hpp>
#include <trowel/core/detail/kokkos_compat.hpp>
#include <trowel/core/error.hpp>

#include <fmt/format.h>

#include <cmath>

namespace trowel::detail::qr {
namespace {
constexpr int most_refinements = 3;

/// From this condition of the independent rows on, the error can pass the test of optimality and still
/// matter.
constexpr double always_refined_condition = 1e4;

Vector column_of(HostColumns const& matrix, std::int64_t j) {
  return {matrix.values.begin() + j * matrix.rows, matrix.values.begin() + (j + 1) * matrix.rows};
}

void check_finite(HostColumns const& matrix, char const* call, char const* name) {
  auto const bad =
      std::find_if(matrix.values.begin(), matrix.values.end(), [](double x) { return !std::isfinite(x); });
  if (bad == matrix.values.end()) return;
  auto const at = bad - matrix.values.begin();
  throw InvalidArgument(fmt::format("trowel::SparseQr::{}: {} holds {} at row {}, column {}", call, name,
                                    *bad, at % matrix.rows, at / matrix.rows));
}
}  // namespace

/// As rows, one for each dependent column that is not zero: 1 there, and 0 in the other dependent columns.
HostMatrix Solver::null_vectors() const {
  std::vector<char> has_values(tall_.cols);
  for (std::size_t k = 0; k < tall_.values.size(); ++k) has_values[tall_.columns[k]] |= tall_.values[k] != 0;
  std::vector<int> dependent;
  for (int column : analysis_.tree.order)
    if (factors_.row_of_pivot[column] == -1 && has_values[column]) dependent.push_back(column);

  std::vector<HostMatrix> parts((dependent.size() + solve_width - 1) / solve_width);
  for_each_on_host(static_cast<int>(parts.size()), [&](std::size_t part) {
    std::size_t const count = std::min<std::size_t>(solve_width, dependent.size() - part * solve_width);
    Vector vectors(std::int64_t{tall_.cols} * solve_width);
    auto const at = [&](std::size_t column, std::size_t k) -> double& {
      return vectors[column * solve_width + k];
    };
    for (std::size_t k = 0; k < count; ++k) {
      int const column = dependent[part * solve_width + k];
      if (!is_dropped_.empty() && is_dropped_[column]) {
        Vector const values = column_of_r(column);
        for (int live : live_columns()) at(live, k) = -values[live];
      }
      at(column, k) = 1;
    }
    solve_r<solve_width>(analysis_.tree, factors_, vectors);
    for (std::size_t k = 0; k < count; ++k) {
      for (int column = 0; column < tall_.cols; ++column) {
        if (at(column, k) == 0) continue;
        parts[part].columns.push_back(column);
        parts[part].values.push_back(at(column, k));
      }
      parts[part].end_row();
    }
  });
  HostMatrix all{0, tall_.cols};
  for (HostMatrix& part : parts) {
    for (int i = 0; i < part.rows; ++i) all.offsets.push_back(all.offsets.back() + part.length(i));
    all.rows += part.rows;
    all.columns.insert(all.columns.end(), part.columns.begin(), part.columns.end());
    all.values.insert(all.values.end(), part.values.begin(), part.values.end());
    part = {};
  }
  return all;
}

/// Minimizes the residual of `tall_`, with zeros for the dependent columns.
Vector Solver::basic_solution(Vector b) const {
  apply_qt(factors_, b);
  Vector x(tall_.cols);
  for (int column : live_columns()) x[column] = b[factors_.row_of_pivot[column]];
  solve_r<1>(analysis_.tree, factors_, x);
  return x;
}

/// Minimizes the residual of the transpose of `tall_`, and then the norm. No x reaches the part of b in the
/// null space of `tall_`; without that part, the dependent equations follow from the others.
Vector Solver::shortest_solution(Vector b) const {
  if (null_space_) {
    Vector const unreachable = times(null_space_->tall_, null_space_->basic_solution(b));
    for (std::size_t i = 0; i < b.size(); ++i) b[i] -= unreachable[i];
  }
  solve_rt<1>(analysis_.tree, factors_, b);
  Vector x(tall_.rows);
  for (int column : live_columns()) x[factors_.row_of_pivot[column]] = b[column];
  apply_q(factors_, x);
  return x;
}

Vector Solver::residual(Vector b, Vector const& x) const {
  Vector const image = request_.is_transposed ? transposed_times(tall_, x) : times(tall_, x);
  for (std::size_t i = 0; i < b.size(); ++i) b[i] -= std::ldexp(image[i], exponent_);
  return b;
}

Solver::Verdict Solver::judge(Vector const& b, Vector const& x) const {
  Vector residual = request_.is_transposed ? transposed_times(tall_, x) : times(tall_, x);
  for (std::size_t i = 0; i < b.size(); ++i) residual[i] = b[i] - residual[i];
  Verdict verdict{request_.is_transposed ? times(tall_, residual) : transposed_times(tall_, residual),
                  norm(residual), false};
  double const dependent = tall_.cols - static_cast<double>(live_columns().size());
  double const change = default_tolerance_ + tolerance_ * std::sqrt(dependent);
  verdict.is_optimal = norm(verdict.gradient) <= change * (norm(b) + norm(tall_.values) * norm(x)) &&
                       verdict.residual_norm <= norm(b) * (1 + 1e-9);
  return verdict;
}

/// The shortest solution errs with the condition of the independent rows, which may far exceed that of A.
/// A correction from the gradient, whose equations are consistent, removes that error.
Solver::Verdict Solver::solve_one(Vector const& b, Vector& x) const {
  x = request_.is_transposed ? shortest_solution(b) : basic_solution(b);
  Verdict verdict = judge(b, x);
  for (int step = 0; step < most_refinements && null_space_; ++step) {
    if (verdict.is_optimal && (step > 0 || statistics_.condition < always_refined_condition)) break;
    Vector refined = shortest_solution(basic_solution(verdict.gradient));
    for (std::size_t i = 0; i < x.size(); ++i) refined[i] += x[i];
    Verdict next = judge(b, refined);
    if (!(norm(next.gradient) < norm(verdict.gradient))) break;
    x = std::move(refined);
    verdict = std::move(next);
  }
  return verdict;
}

QrSolveReport Solver::solve(Queue const& queue, HostColumns const& b, HostColumns& x) {
  Region const region("trowel::qr::solve");
  if (b.rows != rows() || x.rows != cols() || b.cols != x.cols) {
    throw InvalidArgument(
        fmt::format("trowel::SparseQr::solve: got b[{} x {}] and x[{} x {}], need b[{} x k] and x[{} x k]",
                    b.rows, b.cols, x.rows, x.cols, rows(), cols()));
  }
  check_finite(b, "solve", "b");
  if (request_.is_transposed && !null_space_ &&
      live_columns().size() < static_cast<std::size_t>(tall_.cols)) {
    HostMatrix basis = transposed(null_vectors());
    if (basis.cols > 0 && std::isfinite(norm(basis.values))) {
      bool const is_dense = 4.0 * basis.values.size() > 1.0 * basis.rows * basis.cols;
      QrOptions const options{is_dense ? QrOrdering::natural : QrOrdering::colamd, {}, 0.0};
      auto solver = std::make_unique<Solver>(queue, std::move(basis), options);
      solver->factorize_without_dropped(queue);
      null_space_ = std::move(solver);
    }
  }

  QrSolveReport report{is_reliable_, Vector(b.cols), Vector(b.cols)};
  std::vector<char> passed(b.cols);
  x.values.resize(x.rows * x.cols);
  for_each_on_host(static_cast<int>(b.cols), [&](int j) {
    Vector scaled = column_of(b, j);
    int const exponent = normalize(scaled.data(), scaled.size());
    Vector solution;
    Verdict const verdict = solve_one(scaled, solution);
    for (int i = 0; i < x.rows; ++i) x.values[j * x.rows + i] = std::ldexp(solution[i], exponent - exponent_);
    double const length = norm(solution);
    report.residual_norms[j] = std::ldexp(verdict.residual_norm, exponent);
    report.solution_norms[j] = std::ldexp(length, exponent - exponent_);
    // The solution itself may lie outside the range of a double.
    passed[j] = verdict.is_optimal && (length == 0 || std::isnormal(report.solution_norms[j]));
  });
  report.reliable &= std::find(passed.begin(), passed.end(), 0) == passed.end();
  return report;
}

void Solver::multiply_by_q(bool transpose, HostColumns& x) const {
  char const* const call = transpose ? "apply_qt" : "apply_q";
  if (x.rows != tall_.rows)
    throw InvalidArgument(
        fmt::format("trowel::SparseQr::{}: x has {} rows, and Q {}", call, x.rows, tall_.rows));
  check_finite(x, call, "x");
  // The rows of R come first.
  std::vector<int> rows;
  std::vector<char> is_in_r(tall_.rows);
  for (int column : live_columns()) is_in_r[rows.emplace_back(factors_.row_of_pivot[column])] = 1;
  for (int i = 0; i < tall_.rows; ++i)
    if (!is_in_r[i]) rows.push_back(i);

  for_each_on_host(static_cast<int>(x.cols), [&](int j) {
    double* const column = x.values.data() + j * x.rows;
    Vector by_row(x.rows);
    for (int i = 0; i < x.rows; ++i) by_row[transpose ? i : rows[i]] = column[i];
    transpose ? apply_qt(factors_, by_row) : apply_q(factors_, by_row);
    for (int i = 0; i < x.rows; ++i) column[i] = by_row[transpose ? rows[i] : i];
  });
}
}  // namespace trowel::detail::qr
