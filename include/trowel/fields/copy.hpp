#pragma once
#include <trowel/core/queue.hpp>
#include <trowel/fields/detail/array.hpp>

#include <initializer_list>
#include <vector>

namespace trowel {
namespace detail {
class CopyBatch;

bool have_equal_extents(ArrayBytes const& a, ArrayBytes const& b);
[[noreturn]] void refuse_copy_extents(ArrayBytes const& source, std::string const& source_label,
                                      ArrayBytes const& destination, std::string const& destination_label);
}  // namespace detail

/// An array and the array to copy it to. It does not keep a View's memory alive.
class CopyItem {
 public:
  /// Each is a View of any layout, or a material Field with all its levels. They have one value type, which
  /// is trivially copyable. \throws InvalidArgument if their extents differ.
  template <class Source, class Destination>
  CopyItem(Source const& source, Destination const& destination)
      : source_(source), destination_(destination) {
    static_assert(
        std::is_same_v<std::remove_const_t<typename Source::value_type>, typename Destination::value_type>,
        "trowel::copy: the value types differ, or the destination is const");
    if (!detail::have_equal_extents(source_.array(), destination_.array())) {
      detail::refuse_copy_extents(source_.array(), source.label(), destination_.array(), destination.label());
    }
  }

 private:
  friend class detail::CopyBatch;
  detail::ArrayOperand source_, destination_;
};

/// Copies each source to its destination, element by element and bit for bit.
///
/// One launch copies about 110 contiguous pairs. Where destinations overlap, the later item wins, at the
/// price of a launch. Allocates no View, and does not wait.
///
/// \throws InvalidArgument if a destination overlaps any item's source, or an update of a map has made the
/// extents of a pair differ; nothing is then written.
void copy(Queue const& queue, std::initializer_list<CopyItem> items);
void copy(Queue const& queue, std::vector<CopyItem> const& items);

namespace detail {
/// A copy of items that are known to be valid. Without the checks it needs no memory, so it cannot fail.
void copy_unchecked(Queue const& queue, std::vector<CopyItem> const& items);
}  // namespace detail
}  // namespace trowel
