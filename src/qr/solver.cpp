// The Solver's analysis and factorization.
#include <qr/detail/engine.hpp>
#include <qr/detail/solver.hpp>
#include <trowel/core/detail/kokkos_compat.hpp>
#include <trowel/core/error.hpp>

#include <fmt/format.h>

#include <cmath>
#include <utility>

namespace trowel::detail::qr {
Solver::Solver(Queue const& queue, HostMatrix a, QrOptions const& options, bool is_dense)
    : request_{options, machine_of(queue), a.rows < a.cols, is_dense} {
  if (options.tolerance && !(*options.tolerance >= 0 && std::isfinite(*options.tolerance))) {
    throw InvalidArgument(fmt::format(
        "trowel::SparseQr: the tolerance must be finite and not negative; got {}", *options.tolerance));
  }
  Region const region("trowel::qr::analyse");
  Stopwatch const clock;
  adopt(made_tall(std::move(a)));
  analysis_ = analyse(tall_, tolerance_, request_);
  statistics_.analysis_seconds = clock.seconds();
}

Solver::Scaled Solver::made_tall(HostMatrix a) {
  check_matrix(a);
  // Before repeated entries are summed, which could overflow, and after, since they could cancel.
  int exponent = normalize(a.values.data(), a.offsets.back());
  if (a.rows < a.cols) {
    a = transposed(a);
  } else if (!has_rising_rows(a)) {
    a = transposed(transposed(a));
  }
  exponent += normalize(a.values.data(), a.values.size());
  return {std::move(a), exponent};
}

void Solver::adopt(Scaled scaled) {
  is_factorized_ = false;
  tall_ = std::move(scaled.tall);
  exponent_ = scaled.exponent;
  column_norm_ = largest_column_norm(tall_);
  default_tolerance_ = 20 * (1.0 * tall_.rows + tall_.cols) * 0x1p-52 * column_norm_;
  std::optional<double> const given = request_.options.tolerance;
  tolerance_ = std::max(given ? std::ldexp(*given, -exponent_) : default_tolerance_, negligible_norm);
}

void Solver::replace_values(HostMatrix a) {
  if (a.rows != rows() || a.cols != cols()) {
    throw InvalidArgument(fmt::format("trowel::SparseQr::factorize: got a {} x {} matrix, analysed {} x {}",
                                      a.rows, a.cols, rows(), cols()));
  }
  Scaled scaled = made_tall(std::move(a));
  for (int i = 0; i < tall_.rows; ++i) {
    Indices const now = row_of(scaled.tall, i), before = row_of(tall_, i);
    if (std::equal(now.first, now.last, before.first, before.last)) continue;
    throw InvalidArgument(
        fmt::format("trowel::SparseQr::factorize: the pattern of {} {} is not the analysed one",
                    request_.is_transposed ? "column" : "row", i));
  }
  adopt(std::move(scaled));
}

Solver const& Solver::factorized() const {
  if (!is_factorized_)
    throw InvalidArgument("trowel::SparseQr: there is no factorization yet; call factorize()");
  return *this;
}

void Solver::factorize(Queue const& queue) {
  Region const region("trowel::qr::factorize");
  is_factorized_ = false;
  null_space_.reset();
  is_dropped_.clear();
  statistics_.repairs = 0;
  statistics_.factorization_seconds = 0;
  Stopwatch const clock;
  factorize_without_dropped(queue);
  double const least = repair(queue);
  is_reliable_ = least > std::max(tolerance_, 0x1p-52 * column_norm_) && columns_outside_span().empty();
  statistics_.check_seconds = clock.seconds() - statistics_.factorization_seconds;
  statistics_.tolerance = request_.options.tolerance.value_or(std::ldexp(default_tolerance_, exponent_));
  statistics_.condition = std::max(1.0, column_norm_ / least);
  statistics_.flops = factors_.flops;
  is_factorized_ = true;
}

void Solver::factorize_without_dropped(Queue const& queue) {
  Stopwatch const clock;
  HostMatrix reduced;
  if (!is_dropped_.empty()) reduced = tall_;
  for (std::size_t k = 0; k < reduced.values.size(); ++k)
    if (is_dropped_[reduced.columns[k]]) reduced.values[k] = 0;
  HostMatrix const& a = is_dropped_.empty() ? tall_ : reduced;
  if (!singletons_hold(analysis_, a, tolerance_)) analysis_ = analyse(a, tolerance_, request_);
  if (request_.options.trace) trace_.emplace();
  factorize_fronts(queue, analysis_, request_, a, tolerance_, trace_ ? &*trace_ : nullptr, factors_);
  statistics_.factorization_seconds += clock.seconds();
}

std::vector<int> Solver::column_order() const {
  std::vector<int> order = live_columns();
  for (int column : analysis_.tree.order)
    if (factors_.row_of_pivot[column] == -1) order.push_back(column);
  return order;
}

HostMatrix Solver::r() const {
  HostMatrix const by_column = transposed(rows_of_r(analysis_.tree, factors_));
  HostMatrix ordered{0, by_column.cols};
  auto const add = [&](int row, double value) {
    if (value == 0) return;
    ordered.columns.push_back(row);
    ordered.values.push_back(std::ldexp(value, exponent_));
  };
  for (int column : column_order()) {
    if (!is_dropped_.empty() && is_dropped_[column]) {
      Vector const values = column_of_r(column);
      for (int i = 0; i < by_column.cols; ++i) add(i, values[live_columns()[i]]);
    }
    for (auto k = by_column.offsets[column]; k < by_column.offsets[column + 1]; ++k)
      add(by_column.columns[k], by_column.values[k]);
    ordered.end_row();
  }
  return transposed(ordered);
}

std::string Solver::dump_front(int front) const {
  if (front < 0 || front >= forecast().fronts) {
    throw InvalidArgument(
        fmt::format("trowel::SparseQr::dump_front: front {} is outside [0, {})", front, forecast().fronts));
  }
  return describe_front(analysis_, factors_, front, exponent_);
}
}  // namespace trowel::detail::qr
