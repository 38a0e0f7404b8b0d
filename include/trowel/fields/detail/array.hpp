// An argument of a fused call: a View, or an array that moves.
#pragma once
#include <trowel/core/detail/footprint.hpp>

#include <memory>
#include <string>

namespace trowel::detail {
/// Further rows of an array that belong to its entities: entity e has those from first(e) to first(e + 1).
struct PartRows {
  std::uint32_t const* offsets = nullptr;  ///< The top bit of each is the owner's to use.
  std::uint32_t base = 0;

  KOKKOS_FUNCTION std::uint32_t first(int entity) const { return base + (offsets[entity] & 0x7fffffff); }
};

/// The first `count` rows of an array are its entities' own.
struct EntityRows {
  std::int64_t count;
  PartRows parts[2];
};

/// The base of arrays that move and change length, as material fields do.
class MovingArray {
 public:
  virtual ~MovingArray() = default;
  virtual ArrayBytes array() const = 0;
  virtual EntityRows entities() const = 0;
};

/// A View, or a handle whose `storage()` is a MovingArray. The latter is looked at anew by each call, so a
/// list that holds it can be kept.
class ArrayOperand {
 public:
  template <class Target>
  explicit ArrayOperand(Target const& target) {
    if constexpr (Kokkos::is_view<Target>::value) {
      fixed_ = describe_view(target);
    } else {
      moving_ = target.storage();
    }
  }

  ArrayBytes array() const { return moving_ ? moving_->array() : fixed_; }

  EntityRows entities() const {
    return moving_ ? moving_->entities() : EntityRows{fixed_.rank > 0 ? fixed_.axes[0].extent : 0, {}};
  }

 private:
  ArrayBytes fixed_;
  std::shared_ptr<MovingArray const> moving_;
};
}  // namespace trowel::detail
