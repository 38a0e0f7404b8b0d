#pragma once
#include <trowel/core/queue.hpp>
#include <trowel/fields/detail/array.hpp>
#include <trowel/fields/detail/convert.hpp>
#include <trowel/fields/group.hpp>

#include <initializer_list>
#include <vector>

namespace trowel {
namespace detail {
class FillBatch;
}

/// An array and the value to fill it with. It does not keep a View's memory alive.
class FillItem {
 public:
  static constexpr std::size_t max_value_bytes = 256;

  /// \param target  a View of any rank and layout, or a material Field, which is filled at every level
  /// \param value   converts to the target's value type, which is trivially copyable
  /// \throws InvalidArgument if that type lacks the number, as `int` lacks 1.5 and `unsigned` lacks -1.
  template <class Target, class Value = typename Target::value_type>
  FillItem(Target const& target, Value const& value) : target_(target) {
    static_assert(!std::is_const_v<typename Target::value_type>, "trowel::fill: the array is const");
    static_assert(sizeof(typename Target::value_type) <= max_value_bytes,
                  "trowel::fill: the value type has more than 256 bytes");
    detail::convert_value(target, value, value_);
  }

 private:
  friend class detail::FillBatch;
  detail::ArrayOperand target_;
  char value_[max_value_bytes];
};

/// Sets every element of each array to its value, and touches nothing between or beside the elements.
///
/// One launch fills about 75 arrays. Where arrays overlap, the later item wins, at the price of a launch.
/// Neither allocates nor waits.
void fill(Queue const& queue, std::initializer_list<FillItem> items);
void fill(Queue const& queue, std::vector<FillItem> const& items);

/// Fills only the group's entities: all elements of a View whose first index is in the group, and all values
/// of a material Field in the group's cells. One launch fills about 40 arrays. Neither allocates nor waits.
/// \throws InvalidArgument if an array's first extent, or a field's number of cells, is not the group's.
void fill(Queue const& queue, Group const& group, std::initializer_list<FillItem> items);
void fill(Queue const& queue, Group const& group, std::vector<FillItem> const& items);
}  // namespace trowel
