#pragma once

namespace trowel::detail {
struct LegendreValue {
  long double value, slope;
};

/// P_degree and its derivative, by Bonnet's recurrence. The extra precision leaves doubles rounded well.
inline LegendreValue legendre(int degree, long double x) {
  LegendreValue current{1, 0};
  long double previous = 0;
  for (int n = 1; n <= degree; ++n) {
    LegendreValue const next{((2 * n - 1) * x * current.value - (n - 1) * previous) / n,
                             n * current.value + x * current.slope};
    previous = current.value;
    current = next;
  }
  return current;
}
}  // namespace trowel::detail
