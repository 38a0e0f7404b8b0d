// A Dual prints as "value [derivative, derivative]". A format specification applies to each number.
#pragma once
#include <trowel/ad/dual.hpp>

#include <fmt/format.h>

#include <ostream>

template <class T, int N>
struct fmt::formatter<trowel::Dual<T, N>> : fmt::formatter<T> {
  template <class Context>
  auto format(trowel::Dual<T, N> const& x, Context& context) const {
    context.advance_to(fmt::format_to(formatter<T>::format(x.value(), context), " ["));
    for (int i = 0; i < N; ++i) {
      if (i > 0) context.advance_to(fmt::format_to(context.out(), ", "));
      context.advance_to(formatter<T>::format(x.derivative(i), context));
    }
    return fmt::format_to(context.out(), "]");
  }
};

namespace trowel::ad {
template <class T, int N>
std::ostream& operator<<(std::ostream& stream, Dual<T, N> const& x) {
  stream << x.value() << " [";
  for (int i = 0; i < N; ++i) stream << (i > 0 ? ", " : "") << x.derivative(i);
  return stream << ']';
}
}  // namespace trowel::ad
