#pragma once
#include <io/detail/scanner.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace trowel::detail {
/// The values in a Gmsh file's sections, from text or from binary data in either byte order.
class GmshInput : public Scanner {
 public:
  using Scanner::Scanner;

  bool is_binary() const { return size_bytes_ > 0; }

  /// Reads the binary 1 that shows the byte order. `size_bytes` is the writer's sizeof(size_t).
  void switch_to_binary(int size_bytes) {
    size_bytes_ = size_bytes;
    auto const one = raw<std::uint32_t>("the binary number 1");
    is_swapped_ = one == 1U << 24;
    if (one != 1 && !is_swapped_)
      fail("expected the binary number 1: was the file changed as if it were text?");
  }

  /// Binary data starts on the line after a section's name or count.
  void start_data() {
    if (is_binary()) rest_of_line();
  }

  /// In text, a node or an element fills its line.
  void end_record(char const* what) {
    if (!is_binary()) end_line(what);
  }

  int text_int(char const* what) {
    std::int64_t const value = integer(what);
    if (value > std::numeric_limits<int>::max() || value < -std::numeric_limits<int>::max()) {
      fail(fmt::format("expected {}, found {}, which passes 32 bits", what, value));
    }
    return static_cast<int>(value);
  }

  int next_int(char const* what) { return is_binary() ? raw<std::int32_t>(what) : text_int(what); }

  /// A node's or an element's tag in version 2.
  std::int64_t next_tag(char const* what) { return is_binary() ? raw<std::int32_t>(what) : integer(what); }

  /// A tag or a count in version 4.
  std::int64_t next_size(char const* what) {
    if (!is_binary()) return integer(what);
    return size_bytes_ == 8 ? raw<std::int64_t>(what) : raw<std::uint32_t>(what);
  }

  double next_coordinate() {
    double const value = is_binary() ? raw<double>("a coordinate") : real("a coordinate");
    if (!std::isfinite(value)) fail(fmt::format("expected a coordinate, found {}", value));
    return value;
  }

  /// Whatever they hold: Gmsh writes the bounding box of an empty entity out of a double's range.
  void skip_reals(int count, char const* what) {
    for (int i = 0; i < count; ++i) is_binary() ? void(raw<double>(what)) : void(word(what));
  }

  /// Returns `count` if the rest of the file can hold that many `things` of `values` values each.
  int plausible(std::int64_t count, int values, char const* things) const {
    std::size_t const least_bytes = static_cast<std::size_t>(values) * (is_binary() ? 4 : 2);
    if (count < 0) fail(fmt::format("the number of {} is {}", things, count));
    if (static_cast<std::size_t>(count) > bytes_left() / least_bytes) {
      fail(fmt::format(
          "{} {} are announced, but only {} bytes follow: the file is truncated, or the count is wrong",
          count, things, bytes_left()));
    }
    if (count > std::numeric_limits<int>::max()) fail(fmt::format("{} {} pass 32 bits", count, things));
    return static_cast<int>(count);
  }

  /// A count in version 4.
  int next_count(int values, char const* things) { return plausible(next_size("a count"), values, things); }

 private:
  template <class T>
  T raw(char const* what) {
    char copy[sizeof(T)];
    std::memcpy(copy, bytes(sizeof(T), what), sizeof(T));
    if (is_swapped_) std::reverse(copy, copy + sizeof(T));
    T value;
    std::memcpy(&value, copy, sizeof(T));
    return value;
  }

  int size_bytes_ = 0;
  bool is_swapped_ = false;
};
}  // namespace trowel::detail
