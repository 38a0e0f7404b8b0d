#include <dg/column_sums.hpp>
#include <trowel/distributed/detail/collectives.hpp>

#include <cmath>
#include <cstdint>
#include <cstring>

namespace trowel::dg::detail {
namespace {
// A sum is a long integer in units of the smallest double. A digit has room for 2^31 terms between carries.
constexpr int digit_bits = 32, digit_count = 68, unit_exponent = -1074;
constexpr std::int64_t radix = std::int64_t{1} << digit_bits;

void add_finite(double term, std::int64_t* digits) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &term, sizeof(bits));
  constexpr std::uint64_t hidden_bit = std::uint64_t{1} << 52;
  int const biased_exponent = static_cast<int>(bits >> 52 & 0x7ff);
  std::uint64_t const mantissa = bits % hidden_bit + (biased_exponent > 0 ? hidden_bit : 0);
  int const place = biased_exponent > 0 ? biased_exponent - 1 : 0, shift = place % digit_bits;
  std::uint64_t const upper = mantissa >> (digit_bits - shift);
  std::int64_t const sign = term < 0 ? -1 : 1;
  digits += place / digit_bits;
  for (std::uint64_t const part : {(mantissa << shift) % radix, upper % radix, upper / radix}) {
    *digits++ += sign * static_cast<std::int64_t>(part);
  }
}

/// To the one form whose digits lie in [-radix / 2, radix / 2).
void carry(std::vector<std::int64_t>& sums) {
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if ((i + 1) % digit_count == 0) continue;
    std::int64_t const excess = (sums[i] + radix / 2) >> digit_bits;
    sums[i] -= excess * radix;
    sums[i + 1] += excess;
  }
}
}  // namespace

std::vector<double> column_sums(Communicator const& communicator, std::vector<double> const& table,
                                std::size_t columns) {
  std::vector<std::int64_t> digits(columns * digit_count);
  std::vector<double> sums(columns);  // so far only of the terms that are not finite
  for (std::size_t row = 0; row < table.size(); row += columns) {
    for (std::size_t column = 0; column < columns; ++column) {
      double const term = table[row + column];
      if (std::isfinite(term)) {
        add_finite(term, &digits[column * digit_count]);
      } else {
        sums[column] += term;
      }
    }
  }
  carry(digits);
  digits = distributed::sum(communicator, digits);
  carry(digits);
  sums = distributed::sum(communicator, sums);
  for (std::size_t column = 0; column < columns; ++column) {
    long double sum = sums[column];
    for (int k = 0; k < digit_count; ++k) {
      sum += std::ldexp(static_cast<long double>(digits[column * digit_count + k]),
                        k * digit_bits + unit_exponent);
    }
    sums[column] = static_cast<double>(sum);
  }
  return sums;
}
}  // namespace trowel::dg::detail
