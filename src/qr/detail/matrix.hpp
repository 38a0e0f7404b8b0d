#pragma once
#include <trowel/qr/detail/host_matrix.hpp>

#include <cstddef>

namespace trowel::detail::qr {
using Vector = std::vector<double>;

/// A range of indices, for a `for` loop.
struct Indices {
  int const *first, *last;

  int const* begin() const { return first; }
  int const* end() const { return last; }
};

inline Indices row_of(HostMatrix const& a, int row) {
  return {a.columns.data() + a.offsets[row], a.columns.data() + a.offsets[row + 1]};
}

/// \throws InvalidArgument, with `call` and the position, for a bad offset or column.
void check_pattern(char const* call, std::size_t rows, int cols, std::vector<std::int64_t> const& offsets,
                   std::vector<int> const& columns, std::size_t values);

/// \throws InvalidArgument, with the position, for a bad offset, column or value.
void check_matrix(HostMatrix const& a);

/// Whether the columns rise in each row, and the arrays end with the last row.
bool has_rising_rows(HostMatrix const& a);

/// Its rows are sorted, and repeated entries are summed.
HostMatrix transposed(HostMatrix const& a);

Vector times(HostMatrix const& a, Vector const& x);
Vector transposed_times(HostMatrix const& a, Vector const& x);
double largest_column_norm(HostMatrix const& a);

double dot(double const* x, double const* y, std::size_t count);
double norm(Vector const& x);

/// Divides by the power of two that brings the largest magnitude into [1, 2), and returns its exponent.
int normalize(double* values, std::size_t count);

std::vector<int> identity_order(int count);
std::vector<int> inverse_order(std::vector<int> const& order);
}  // namespace trowel::detail::qr
