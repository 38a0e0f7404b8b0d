// How `evaluate` divides cells, rows and derivatives among teams and their lanes.
//
// A team takes a few cells and a slab of the derivatives. The slab is cut into chunks of `width` derivatives,
// and one lane evaluates one chunk of one row of one cell.
#pragma once
#include <trowel/ad/detail/layout.hpp>
#include <trowel/core/detail/launch.hpp>

#include <utility>

namespace trowel::ad::detail {
using trowel::detail::ceil_div;
using trowel::detail::on_gpu;
using trowel::detail::Team;

/// The widths that each kernel is compiled for, widest first.
using ChunkWidths =
    std::conditional_t<on_gpu, std::integer_sequence<int, 4, 2, 1>, std::integer_sequence<int, 8, 4, 1>>;

/// On a CPU a wide chunk is neighbouring derivatives, for one vector load. On a GPU it is every n-th
/// derivative, so that neighbouring lanes read neighbouring numbers.
template <int Width>
inline constexpr bool is_contiguous = !on_gpu && Width > 1;

enum class Role { other, input, scratch_input, output };

/// An argument of `evaluate`.
struct Operand {
  Role role = Role::other;
  ArrayInfo array = {};
  std::size_t scalar_bytes = 0;
  int scratch_offset = -1;  ///< in bytes; negative for an array that is read where it is
};

/// The cells and derivatives of one team.
struct Tile {
  int first_cell, cells;
  int first_derivative, derivatives;
  int chunks;
  bool has_value;  ///< Of the teams that share a cell, one writes the values.
};

/// The derivatives of one lane: `first + j * spacing` for j in [0, count), counted within the slab.
struct Chunk {
  int first, spacing, count;
  int first_own;  ///< A CPU's last chunk starts early, so as to be full: j below this belong to its
                  ///< neighbour.
  bool has_value;
};

struct Schedule {
  int cells, rows, derivatives;
  int width;
  int cells_per_team;
  int slabs;
  bool cells_fastest;  ///< Neighbouring lanes take neighbouring cells, not chunks, as the arrays lie.
  trowel::detail::TeamShape shape;
  bool flat;
  int prefetch;

  /// The first `derivatives % slabs` slabs are one longer than the others.
  KOKKOS_FORCEINLINE_FUNCTION Tile tile(int team) const {
    int const slab = team % slabs, first_cell = team / slabs * cells_per_team;
    int const shorter = derivatives / slabs, longer_slabs = derivatives % slabs;
    int const length = shorter + (slab < longer_slabs ? 1 : 0);
    return {first_cell,
            cells - first_cell < cells_per_team ? cells - first_cell : cells_per_team,
            slab * shorter + (slab < longer_slabs ? slab : longer_slabs),
            length,
            length == 0 ? 1 : ceil_div(length, width),
            slab == slabs - 1};
  }
};

template <int Width>
KOKKOS_FORCEINLINE_FUNCTION Chunk chunk_of(Tile const& tile, int index) {
  bool const has_value = tile.has_value && index == tile.chunks - 1;
  if constexpr (is_contiguous<Width>) {
    int const own = index * Width, first = own + Width <= tile.derivatives ? own : tile.derivatives - Width;
    return {first, 1, Width, own - first, has_value};
  } else {
    int count = 0;
    for (int j = 0; j < Width; ++j) count += index + j * tile.chunks < tile.derivatives ? 1 : 0;
    return {index, tile.chunks, count, 0, has_value};
  }
}

/// Checks the operands, and gives those that go to scratch their place. \throws InvalidArgument
Schedule make_schedule(char const* label, std::int64_t cells, std::int64_t rows, Operand* operands,
                       int count);
}  // namespace trowel::ad::detail
