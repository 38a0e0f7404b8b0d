#pragma once
#include <trowel/ad/detail/layout.hpp>
#include <trowel/core/detail/footprint.hpp>

namespace trowel::ad::detail {
/// The bytes of an array's values and those of its derivatives.
class ArrayFootprint {
 public:
  ArrayFootprint(ArrayInfo const& array, std::size_t scalar_bytes);

  bool overlaps(trowel::detail::Footprint const& other) const {
    return overlap(values_, other) || overlap(derivatives_, other);
  }
  bool overlaps(ArrayFootprint const& other) const {
    return overlaps(other.values_) || overlaps(other.derivatives_);
  }

  /// True if a value lies on a derivative, or the strides leave too little room for all numbers.
  bool overlaps_itself() const { return is_crowded_ || overlap(values_, derivatives_); }

 private:
  trowel::detail::Footprint values_{trowel::detail::ArrayBytes{}}, derivatives_ = values_;
  bool is_crowded_ = false;
};
}  // namespace trowel::ad::detail
