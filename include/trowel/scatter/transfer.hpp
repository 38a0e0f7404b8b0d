#pragma once
#include <trowel/scatter/detail/arrays.hpp>

#include <cstdint>

namespace trowel {
/// How a source value meets its target's value.
enum class Combine : std::uint8_t {
  insert,  ///< replaces it; of several pairs with one target, the last wins
  add,     ///< in an order that the pairs alone decide; integers wrap around
  max,     ///< NaN if any of the values is NaN
  min      ///< likewise
};

/// A source and a destination for a scatter. It shares them, as a copy of a View does.
///
/// Both are Views of rank 1, or of rank 2 with equally many columns, in any layout. Any trivially copyable
/// value can be inserted. Integers of 32 and 64 bits, `float`, `double`, complex numbers and `Real3` can be
/// added, and those that are signed and real have a `max` and a `min`. Columns and components are combined
/// one by one.
class Transfer {
 public:
  template <class Source, class Destination, class = typename Source::memory_space>
  Transfer(Source const& source, Destination const& destination)
      : arrays_(detail::scatter::array_pair(
            detail::scatter::value_type_of<typename Destination::non_const_value_type>(), source,
            destination)) {
    using Value = typename Destination::non_const_value_type;
    static_assert(std::is_trivially_copyable_v<Value> ||
                      detail::scatter::value_type_of<Value>().allows != detail::scatter::Arithmetic::insert,
                  "trowel: to scatter this value type, pass a functor that combines two values");
  }

  /// For Trowel's own use.
  explicit Transfer(detail::scatter::ArrayPair arrays) : arrays_(std::move(arrays)) {}
  detail::scatter::ArrayPair const& arrays() const { return arrays_; }

 private:
  detail::scatter::ArrayPair arrays_;
};

namespace detail::scatter {
struct TransferList {
  Transfer const* first;
  std::size_t count;

  Transfer const* begin() const { return first; }
  Transfer const* end() const { return first + count; }
};
}  // namespace detail::scatter
}  // namespace trowel
