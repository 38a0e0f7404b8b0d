// A reader may refuse any input with a ParseError. Another exception, or a result that breaks its promises,
// is a finding.
#pragma once
#include <trowel/core/error.hpp>

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace trowel::fuzz {
inline void require(bool holds, char const* promise) {
  if (!holds) throw std::logic_error(promise);
}

/// Returns what libFuzzer expects.
template <class Check>
int read_or_refuse(std::uint8_t const* data, std::size_t size, Check const& check) {
  try {
    check(std::string_view(reinterpret_cast<char const*>(data), size));
  } catch (ParseError const& error) {
    require(std::string_view(error.what()).find('\n') == std::string_view::npos, "an error is one line");
  }
  return 0;
}
}  // namespace trowel::fuzz
