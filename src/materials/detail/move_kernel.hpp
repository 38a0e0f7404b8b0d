// Moves all fields of a map to the next numbering of slots, whatever their types.
#pragma once
#include <materials/detail/runs.hpp>
#include <trowel/core/math.hpp>
#include <trowel/core/spaces.hpp>

#include <cstdint>
#include <cstring>

namespace trowel::detail {
template <class Unit>
KOKKOS_FORCEINLINE_FUNCTION void copy_slot_units(char* to, char const* from, std::int64_t bytes) {
  for (std::int64_t done = 0; done < bytes; done += sizeof(Unit)) {
    *reinterpret_cast<Unit*>(to + done) = *reinterpret_cast<Unit const*>(from + done);
  }
}

/// Both places lie a multiple of `bytes` into aligned storage.
KOKKOS_FORCEINLINE_FUNCTION void copy_slot(char* to, char const* from, std::int64_t bytes) {
  if (bytes == 8) return copy_slot_units<std::uint64_t>(to, from, 8);
  if (bytes % 8 == 0) return copy_slot_units<std::uint64_t>(to, from, bytes);
  if (bytes % 4 == 0) return copy_slot_units<std::uint32_t>(to, from, bytes);
  copy_slot_units<char>(to, from, bytes);
}

/// A field that stays in its buffer has its cells changed in place and its partials staged. That is safe: a
/// cell whose value is replaced takes it from an old partial or the initial value, and no partial takes the
/// value of such a cell.
struct FieldMove {
  char const *from, *initial;
  char *cells_to, *partials_to;
  std::int64_t slot_bytes;
};

/// Each thread takes a share of the cells, most of which stay put, and a share of the partials, which move.
struct MoveFieldsKernel {
  static constexpr char const* label = "trowel::materials::move_fields";
  static constexpr int most_fields = 64;
  int const* origins;
  std::int64_t cells, slots, cells_per_thread, partials_per_thread;
  int count;
  FieldMove fields[most_fields];

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    move(thread * cells_per_thread, math::min((thread + 1) * cells_per_thread, cells));
    move(cells + thread * partials_per_thread, math::min(cells + (thread + 1) * partials_per_thread, slots));
  }

  /// Between two changes, the slots keep their order: a CPU moves them as one run.
  KOKKOS_FORCEINLINE_FUNCTION void move(std::int64_t slot, std::int64_t end) const {
    while (slot < end) {
      int const origin = origins[slot];
      auto const continues = [&](std::int64_t s) {
        return origins[s] - static_cast<int>(s - slot) == origin;
      };
      std::int64_t const length = origin < 0 ? 1 : end_of_run(slot, end, continues) - slot;
      for (int f = 0; f < count; ++f) {
        FieldMove const& field = fields[f];
        if (origin == slot && slot < cells && field.from == field.cells_to) continue;
        char* const to = slot < cells ? field.cells_to + slot * field.slot_bytes
                                      : field.partials_to + (slot - cells) * field.slot_bytes;
        char const* const from = origin < 0 ? field.initial : field.from + origin * field.slot_bytes;
        if (length == 1) {
          copy_slot(to, from, field.slot_bytes);
        } else if (field.slot_bytes > 0) {
          memcpy(to, from, length * field.slot_bytes);
        }
      }
      slot += length;
    }
  }
};
}  // namespace trowel::detail
