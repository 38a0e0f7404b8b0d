#include <qr/detail/matrix.hpp>
#include <trowel/core/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace trowel::detail::qr {
void check_pattern(char const* call, std::size_t rows, int cols, std::vector<std::int64_t> const& offsets,
                   std::vector<int> const& columns, std::size_t values) {
  auto const entries = static_cast<std::int64_t>(std::min(columns.size(), values));
  if (offsets.size() != rows + 1 || offsets[0] != 0 || !std::is_sorted(offsets.begin(), offsets.end()) ||
      offsets.back() > entries) {
    throw InvalidArgument(
        fmt::format("{}: the row map of {} rows must rise from 0 to the {} entries", call, rows, entries));
  }
  for (std::size_t i = 0; i < rows; ++i) {
    for (auto k = offsets[i]; k < offsets[i + 1]; ++k) {
      if (columns[k] >= 0 && columns[k] < cols) continue;
      throw InvalidArgument(
          fmt::format("{}: row {} names column {}, outside [0, {})", call, i, columns[k], cols));
    }
  }
}

void check_matrix(HostMatrix const& a) {
  check_pattern("trowel::SparseQr", a.rows, a.cols, a.offsets, a.columns, a.values.size());
  for (int i = 0; i < a.rows; ++i) {
    for (auto k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      if (!std::isfinite(a.values[k])) {
        throw InvalidArgument(fmt::format("trowel::SparseQr: the matrix holds {} at row {}, column {}",
                                          a.values[k], i, a.columns[k]));
      }
    }
  }
}

bool has_rising_rows(HostMatrix const& a) {
  for (int i = 0; i < a.rows; ++i) {
    Indices const row = row_of(a, i);
    if (std::adjacent_find(row.first, row.last, std::greater_equal<>()) != row.last) return false;
  }
  auto const entries = static_cast<std::size_t>(a.offsets.back());
  return a.columns.size() == entries && a.values.size() == entries;
}

HostMatrix transposed(HostMatrix const& a) {
  HostMatrix t{a.cols, a.rows, std::vector<std::int64_t>(static_cast<std::size_t>(a.cols) + 1)};
  std::vector<int> last_row(a.cols, -1);
  for (int i = 0; i < a.rows; ++i) {
    for (int j : row_of(a, i)) {
      t.offsets[j + 1] += last_row[j] != i;
      last_row[j] = i;
    }
  }
  std::partial_sum(t.offsets.begin(), t.offsets.end(), t.offsets.begin());
  t.columns.resize(t.offsets.back());
  t.values.resize(a.values.empty() ? 0 : t.columns.size());
  std::vector<std::int64_t> next = t.offsets;
  std::fill(last_row.begin(), last_row.end(), -1);
  for (int i = 0; i < a.rows; ++i) {
    for (auto k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      int const j = a.columns[k];
      if (last_row[j] != i) t.columns[next[j]++] = last_row[j] = i;
      if (!a.values.empty()) t.values[next[j] - 1] += a.values[k];
    }
  }
  return t;
}

Vector times(HostMatrix const& a, Vector const& x) {
  Vector y(a.rows);
  for (int i = 0; i < a.rows; ++i)
    for (auto k = a.offsets[i]; k < a.offsets[i + 1]; ++k) y[i] += a.values[k] * x[a.columns[k]];
  return y;
}

Vector transposed_times(HostMatrix const& a, Vector const& x) {
  Vector y(a.cols);
  for (int i = 0; i < a.rows; ++i)
    for (auto k = a.offsets[i]; k < a.offsets[i + 1]; ++k) y[a.columns[k]] += a.values[k] * x[i];
  return y;
}

double largest_column_norm(HostMatrix const& a) {
  Vector squares(a.cols);
  for (std::size_t k = 0; k < a.values.size(); ++k) squares[a.columns[k]] += a.values[k] * a.values[k];
  return squares.empty() ? 0 : std::sqrt(*std::max_element(squares.begin(), squares.end()));
}

double dot(double const* x, double const* y, std::size_t count) {
  // Independent sums, which a compiler may keep in vector lanes without changing their order.
  constexpr std::size_t lanes = 8;
  double sums[lanes] = {}, sum = 0;
  std::size_t i = 0;
  for (; i + lanes <= count; i += lanes)
    for (std::size_t lane = 0; lane < lanes; ++lane) sums[lane] += x[i + lane] * y[i + lane];
  for (; i < count; ++i) sum += x[i] * y[i];
  return count < lanes ? sum : std::accumulate(sums, sums + lanes, sum);
}

double norm(Vector const& x) { return std::sqrt(dot(x.data(), x.data(), x.size())); }

int normalize(double* values, std::size_t count) {
  double largest = 0;
  for (std::size_t i = 0; i < count; ++i) largest = std::max(largest, std::abs(values[i]));
  if (largest == 0) return 0;
  int const exponent = std::ilogb(largest);
  // In two steps, since the whole factor may overflow.
  double const first = std::ldexp(1.0, -exponent / 2), second = std::ldexp(1.0, exponent / 2 - exponent);
  for (std::size_t i = 0; i < count; ++i) values[i] = values[i] * first * second;
  return exponent;
}

std::vector<int> identity_order(int count) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

std::vector<int> inverse_order(std::vector<int> const& order) {
  std::vector<int> inverse(order.size());
  for (std::size_t k = 0; k < order.size(); ++k) inverse[order[k]] = static_cast<int>(k);
  return inverse;
}
}  // namespace trowel::detail::qr
