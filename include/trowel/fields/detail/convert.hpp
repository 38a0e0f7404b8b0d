// The conversion of a caller's value to an array's element type.
#pragma once
#include <cmath>
#include <cstring>
#include <limits>
#include <string>
#include <type_traits>

namespace trowel::detail {
/// Whether `To` has `value`: exactly for an integer type, up to rounding for a floating one.
template <class To, class From>
bool is_representable(From value) {
  using Limits = std::numeric_limits<To>;
  if constexpr (std::is_floating_point_v<To>) {
    return !std::isfinite(value) || std::isfinite(static_cast<To>(value));
  } else if constexpr (std::is_floating_point_v<From>) {
    From const end = std::ldexp(From{1}, Limits::digits);  // Unlike the largest integer, it is exact.
    return value == std::trunc(value) && value < end && value >= (Limits::is_signed ? -end : 0);
  } else {
    To const converted = static_cast<To>(value);
    return static_cast<From>(converted) == value && (converted > To{0}) == (value > From{0});
  }
}

[[noreturn]] void refuse_value(std::string const& label, long double value, bool integral, std::size_t bytes);

/// Writes `value`, as an element of `target`, to `bytes`. A value of that very type keeps every bit.
template <class Target, class Value>
void convert_value(Target const& target, Value const& value, void* bytes) {
  using Element = std::remove_const_t<typename Target::value_type>;
  static_assert(std::is_convertible_v<Value const&, Element>,
                "trowel: the value does not convert to the array's value type");
  if constexpr (std::is_same_v<Element, Value>) {
    std::memcpy(bytes, &value, sizeof(Element));
  } else {
    if constexpr (std::is_arithmetic_v<Element> && std::is_arithmetic_v<Value>) {
      if (!is_representable<Element>(value)) {
        refuse_value(target.label(), value, std::is_integral_v<Element>, sizeof(Element));
      }
    }
    auto const converted = static_cast<Element>(value);
    std::memcpy(bytes, &converted, sizeof(Element));
  }
}
}  // namespace trowel::detail
