#pragma once
#include <fields/detail/run_record.hpp>

namespace trowel::detail {
/// The runs of an array, then a pattern: its value, repeated so far that 16 bytes can be read from any of the
/// value's bytes on.
struct FillRecord : RunRecord<1> {
  int value_bytes;

  KOKKOS_FUNCTION static FillRecord of(ItemEntry entry) {
    return {{entry.record(), entry.details() / 256}, entry.details() % 256 + 1};
  }
  int details() const { return rank * 256 + value_bytes - 1; }

  KOKKOS_FUNCTION int pattern_end() const { return runs_end() + (value_bytes - 1) / 8 + 3; }

  void write_pattern(std::uint64_t* words, char const* value) const {
    auto* const pattern = reinterpret_cast<char*>(words + runs_end());
    int const length = 8 * (pattern_end() - runs_end());
    for (int done = 0; done < length; done += value_bytes) {
      std::memcpy(pattern + done, value, math::min(value_bytes, length - done));
    }
  }

  /// The 16 bytes that start at byte `phase` of the value.
  KOKKOS_FORCEINLINE_FUNCTION WideWord pattern(std::uint64_t const* words, unsigned phase) const {
    unsigned const at = runs_end() + phase / 8, shift = phase % 8 * 8;
    std::uint64_t const a = words[at], b = words[at + 1];
    if (shift == 0) return {a, b};
    return {a >> shift | b << (64 - shift), b >> shift | words[at + 2] << (64 - shift)};
  }

  /// The pattern repeats after this many blocks' worth of words: the odd factor of the value's size.
  KOKKOS_FUNCTION int period() const {
    int odd = value_bytes;
    while (odd % 2 == 0) odd /= 2;
    return odd;
  }
};

/// Stores the first `bytes` bytes of `word` at a place aligned to them.
KOKKOS_FORCEINLINE_FUNCTION void store_unit(char* place, WideWord const& word, int bytes) {
  with_unit(bytes, [&](auto unit) {
    memcpy(&unit, &word, sizeof(unit));
    *reinterpret_cast<decltype(unit)*>(place) = unit;
  });
}
}  // namespace trowel::detail
