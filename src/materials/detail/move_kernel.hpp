// Moves all fields of a map to the next numbering of slots, whatever their types.
#pragma once
#include <trowel/core/spaces.hpp>

#include <cstdint>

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
  int const* origins;
  int slots;
};

struct MoveFieldsKernel {
  static constexpr char const* label = "trowel::materials::move_fields";
  static constexpr int most_fields = 60;
  /// A CPU thread takes the fields one by one, over so many slots that their origins stay in cache.
  static constexpr int slots_per_thread = on_gpu ? 1 : 2048;
  int cells, count;
  FieldMove fields[most_fields];

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    std::int64_t const begin = thread * slots_per_thread;
    for (int f = 0; f < count; ++f) {
      FieldMove const field = fields[f];
      for (std::int64_t slot = begin; slot < begin + slots_per_thread && slot < field.slots; ++slot) {
        int const origin = field.origins[slot];
        if (origin == slot && slot < cells && field.from == field.cells_to) continue;
        copy_slot(slot < cells ? field.cells_to + slot * field.slot_bytes
                               : field.partials_to + (slot - cells) * field.slot_bytes,
                  origin < 0 ? field.initial : field.from + origin * field.slot_bytes, field.slot_bytes);
      }
    }
  }
};
}  // namespace trowel::detail
