// A checkpoint is a Header, the note, a byte with each element's level, the state, and a checksum of all
// these. Elements are in the order of the curve, so nothing depends on the ranks that wrote it. Numbers are
// in the machine's byte order; in the other, the version does not match.
#pragma once
#include <trowel/core/real3.hpp>
#include <trowel/dg/detail/namespace.hpp>
#include <trowel/distributed/detail/collectives.hpp>

#include <cstdint>
#include <cstring>
#include <vector>

namespace trowel::dg::detail::checkpoint {
struct Header {
  char signature[8] = {'T', 'r', 'o', 'w', 'e', 'l', 'D', 'G'};
  /// Version 1 differs only in its checksum, which had to be formed in one pass through the file.
  std::uint64_t version = 2;
  std::int32_t dimension = 0, periodic[3] = {};
  Real3 lower;
  double edge = 0, time = 0;
  std::int64_t steps = 0;
  std::uint64_t note_bytes = 0, elements = 0, nodes = 0, variables = 0;

  // Offsets in the file.
  std::uint64_t level_of(std::uint64_t element) const { return sizeof(Header) + note_bytes + element; }
  std::uint64_t state_of(std::uint64_t element) const {
    return level_of(elements) + element * nodes * variables * sizeof(double);
  }
  std::uint64_t checksum() const { return state_of(elements); }
};
static_assert(sizeof(Header) == 112, "the header has no padding");

/// The state passes through the host in pieces, so that it need not fit there.
inline constexpr std::size_t piece_values = std::size_t{1} << 20;

/// A bijection, so a change within any one word changes a checksum.
inline std::uint64_t scrambled(std::uint64_t word) {
  word *= 0x9e3779b97f4a7c15;
  return word ^ word >> 32;
}

/// A sum with a term for each double of the state and each other byte, so each rank forms its own part.
class Checksum {
 public:
  template <class Word>
  void add(std::uint64_t offset, Word const* words, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i, offset += sizeof(Word)) {
      std::uint64_t word = 0;
      std::memcpy(&word, words + i, sizeof(Word));
      sum_ += scrambled(scrambled(word ^ scrambled(offset)));
    }
  }

  /// Collective.
  std::uint64_t total(Communicator const& communicator) const {
    // In halves, whose sums do not overflow.
    auto const halves = distributed::sum(
        communicator,
        std::vector{static_cast<std::int64_t>(sum_ >> 32), static_cast<std::int64_t>(sum_ << 32 >> 32)});
    return (static_cast<std::uint64_t>(halves[0]) << 32) + static_cast<std::uint64_t>(halves[1]);
  }

 private:
  std::uint64_t sum_ = 0;
};
}  // namespace trowel::dg::detail::checkpoint
