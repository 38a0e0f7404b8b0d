#pragma once
#include <qr/detail/arena.hpp>
#include <trowel/core/detail/host_pages.hpp>

namespace trowel::detail::qr {
/// The host memory of Q and R. Blocks follow one another, so that a GPU can fill the first while the pages of
/// later ones are still being prepared.
class FactorStore {
 public:
  /// Takes all blocks back, and keeps their memory. If there is none yet, it allocates `expected_bytes`.
  void reset(std::size_t expected_bytes);

  /// An aligned block that kernels can write. Further allocations follow if the first was too small.
  Block take(std::size_t bytes);

 private:
  void grow(std::size_t bytes);

  struct Allocation {
    HostPages pages;
    std::size_t used = 0;
  };
  std::vector<Allocation> allocations_;
};
}  // namespace trowel::detail::qr
