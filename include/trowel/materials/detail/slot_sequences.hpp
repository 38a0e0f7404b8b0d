// What a range-based `for` over the parts of one cell iterates with.
#pragma once
#include <trowel/materials/detail/map_index.hpp>

namespace trowel::detail {
struct SequenceEnd {};

/// Consecutive slots of one cell. It is its own iterator.
class SlotRun {
 public:
  KOKKOS_FORCEINLINE_FUNCTION SlotRun(SlotTags const& tags, int cell, SlotInterval slots)
      : tags_(tags), cell_(cell), slots_(slots) {}

  KOKKOS_FORCEINLINE_FUNCTION int size() const { return slots_.size(); }
  KOKKOS_FORCEINLINE_FUNCTION Slot operator[](int i) const { return tags_.slot(slots_.begin + i, cell_); }

  KOKKOS_FORCEINLINE_FUNCTION SlotRun begin() const { return *this; }
  KOKKOS_FORCEINLINE_FUNCTION SequenceEnd end() const { return {}; }
  KOKKOS_FORCEINLINE_FUNCTION bool operator!=(SequenceEnd) const { return slots_.begin < slots_.end; }
  KOKKOS_FORCEINLINE_FUNCTION Slot operator*() const { return (*this)[0]; }
  KOKKOS_FORCEINLINE_FUNCTION void operator++() {
    ++slots_.begin;
#ifdef __CUDA_ARCH__
    // Hides the loop's length from the compiler. Most have one turn, so unrolling would only cost registers.
    asm("" : "+r"(slots_.begin));
#endif
  }

 private:
  SlotTags tags_;
  int cell_;
  SlotInterval slots_;
};

/// The materials of one cell by rising id: each environment's slot, or the partials that it is divided into.
class MaterialSequence {
 public:
  KOKKOS_FORCEINLINE_FUNCTION MaterialSequence(SlotTags const& tags, int cell, SlotInterval environments,
                                               SlotInterval partials)
      : tags_(tags), cell_(cell), environments_(environments), partials_(partials) {}

  KOKKOS_FORCEINLINE_FUNCTION MaterialSequence begin() const { return *this; }
  KOKKOS_FORCEINLINE_FUNCTION SequenceEnd end() const { return {}; }
  KOKKOS_FORCEINLINE_FUNCTION bool operator!=(SequenceEnd) const {
    return environments_.begin < environments_.end;
  }
  KOKKOS_FORCEINLINE_FUNCTION Slot operator*() const {
    return tags_.slot(is_divided() ? partials_.begin : environments_.begin, cell_);
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator++() {
    if (is_divided() && ++partials_.begin < partials_.end &&
        tags_.environment(tags_.tags[partials_.begin]) ==
            flip_environment_tag(tags_.tags[environments_.begin])) {
      return;
    }
    ++environments_.begin;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION bool is_divided() const {
    return partials_.begin < partials_.end && tags_.tags[environments_.begin] < 0;
  }

  SlotTags tags_;
  int cell_;
  SlotInterval environments_, partials_;
};
}  // namespace trowel::detail
