// How an item's record describes the bytes of one array, or of a source and a destination.
#pragma once
#include <fields/detail/table.hpp>
#include <trowel/core/detail/footprint.hpp>

namespace trowel::detail {
/// The largest power of two, up to a wide word, that divides all the numbers or-ed into `bits`.
KOKKOS_INLINE_FUNCTION int common_alignment(std::uint64_t bits) {
  bits |= sizeof(WideWord);
  return static_cast<int>(bits & (~bits + 1));
}

/// Calls `action` with a zero of the unsigned type that has `bytes` bytes.
template <class Action>
KOKKOS_FORCEINLINE_FUNCTION void with_unit(int bytes, Action const& action) {
  if (bytes == 16) return action(WideWord{});
  if (bytes == 8) return action(std::uint64_t{});
  if (bytes == 4) return action(std::uint32_t{});
  if (bytes == 2) return action(std::uint16_t{});
  action(std::uint8_t{});
}

/// A table's word as the address that it holds.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* as_pointer(std::uint64_t word) {
  return reinterpret_cast<T*>(word);  // NOLINT(performance-no-int-to-ptr)
}

/// The bytes of a run and the extent of each axis; then, for each side, its address and its strides.
template <int Sides>
struct RunRecord {
  int first, rank;

  KOKKOS_FUNCTION int extent_at(int axis) const { return first + 1 + axis; }
  KOKKOS_FUNCTION int address_at(int side) const { return first + (1 + side) * (1 + rank); }
  KOKKOS_FUNCTION int stride_at(int side, int axis) const { return address_at(side) + 1 + axis; }
  KOKKOS_FUNCTION int runs_end() const { return address_at(Sides); }

  void write(std::uint64_t* words, int side, Footprint const& footprint) const {
    words[first] = footprint.run_bytes;
    words[address_at(side)] = reinterpret_cast<std::uintptr_t>(footprint.data);
    for (int axis = 0; axis < rank; ++axis) {
      words[extent_at(axis)] = footprint.axes[axis].extent;
      words[stride_at(side, axis)] = footprint.axes[axis].stride;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t run_bytes(std::uint64_t const* words) const {
    return words[first];
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t bytes(std::uint64_t const* words) const {
    std::uint64_t product = words[first];
    for (int axis = 0; axis < rank; ++axis) product *= words[extent_at(axis)];
    return static_cast<std::int64_t>(product);
  }

  /// The widest unit that all runs consist of and are aligned to.
  KOKKOS_FORCEINLINE_FUNCTION int unit(std::uint64_t const* words) const {
    std::uint64_t bits = words[first];
    for (int word = address_at(0); word < runs_end(); ++word) bits |= words[word];
    return common_alignment(bits);
  }

  KOKKOS_FORCEINLINE_FUNCTION char* run_address(std::uint64_t const* words, int side,
                                                std::uint64_t run) const {
    std::uint64_t address = words[address_at(side)];
    for (int axis = 0; axis + 1 < rank; ++axis) {
      address += run % words[extent_at(axis)] * words[stride_at(side, axis)];
      run /= words[extent_at(axis)];
    }
    if (rank > 0) address += run * words[stride_at(side, rank - 1)];
    return as_pointer<char>(address);
  }

  /// Calls `visit(run, offset, length)` for the bytes [begin, end) of all runs laid end to end.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_piece(std::uint64_t const* words, std::int64_t begin,
                                                  std::int64_t end, Visit const& visit) const {
    std::int64_t const whole = run_bytes(words);
    for (std::int64_t run = begin / whole, offset = begin % whole; begin < end; ++run, offset = 0) {
      std::int64_t const length = math::min(end - begin, whole - offset);
      visit(run, offset, length);
      begin += length;
    }
  }

  /// Calls `visit(run, offset)` for each unit of a GPU thread.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_unit(std::uint64_t const* words, TileThread const& place,
                                                 int unit_bytes, Visit const& visit) const {
    for (int k = 0; k < words_per_thread; ++k) {
      std::int64_t const byte = place.position(k) * unit_bytes;
      if (byte < bytes(words)) visit(byte / run_bytes(words), byte % run_bytes(words));
    }
  }
};
}  // namespace trowel::detail
