// How `evaluate` divides cells, rows and derivatives among teams and their lanes.
//
// A team takes a few cells and a slab of the derivatives. The slab is cut into chunks of `width` derivatives,
// and one lane evaluates one chunk of one row of one cell.
#pragma once
#include <trowel/ad/detail/layout.hpp>
#include <trowel/core/detail/footprint.hpp>
#include <trowel/core/detail/launch.hpp>

namespace trowel::ad::detail {
using trowel::detail::ceil_div;
using trowel::detail::on_gpu;
using trowel::detail::Team;

/// Each kernel is compiled for chunks of 2 and 1 on a GPU, also of 4 if all its arrays hold floats, and of 8,
/// 4 and 1 on a CPU. Above 1 they need derivatives that lie side by side.
constexpr int widest_chunk(std::size_t largest_scalar) {
  return !on_gpu ? 8 : largest_scalar == sizeof(float) ? 4 : 2;
}

constexpr int narrower(int width) { return on_gpu || width == 8 ? width / 2 : 1; }

/// The teams that a multiprocessor must hold. With a bound, nvcc spends the registers below it on loads in
/// flight.
inline constexpr int resident_teams = 3;

/// An `undecided_input` becomes a `plain_input` before the launch if it has no derivatives, else an `input`.
enum class Role { other, input, scratch_input, undecided_input, plain_input, output };

/// An argument of `evaluate`.
struct Operand {
  Role role = Role::other;
  ArrayInfo array = {};
  std::size_t scalar_bytes = 0;
  trowel::detail::ArrayBytes view = {};  ///< of a plain View
  Layout scratch_layout = {};            ///< of one team's cells and slab
  int scratch_offset = 0;                ///< of the first value, in bytes
};

/// The cells and derivatives of one team.
struct Tile {
  int first_cell, cells;
  int first_derivative, derivatives;
  int chunks;
  bool has_value;  ///< Of the teams that share a cell, one writes the values.
};

/// The derivatives of one lane: `width` of them from `first` on, counted within the slab.
struct Chunk {
  int first;
  int first_own;  ///< The last chunk starts early, so as to be full: this many of its derivatives are
                  ///< another's.
  bool has_value;
  bool in_every_array = false;  ///< Known to exist in all arrays, which spares each access a test.
};

struct Schedule {
  int cells, rows, derivatives;
  int width;
  int cells_per_team;
  int slabs;
  bool has_constants;  ///< Whether an array that is read as Duals has no derivatives.
  bool cells_fastest;  ///< Neighbouring lanes take neighbouring cells, not chunks, as the arrays lie.
  trowel::detail::TeamShape shape;  ///< It has no scratch if the inputs marked for it do not fit.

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
  int const own = index * Width;
  int const first = Width == 1 || own + Width <= tile.derivatives ? own : tile.derivatives - Width;
  return {first, own - first, tile.has_value && index == tile.chunks - 1};
}

/// Checks the operands, and gives those that go to scratch their place. \throws InvalidArgument
Schedule make_schedule(char const* label, std::int64_t cells, std::int64_t rows, Operand* operands,
                       int count);
}  // namespace trowel::ad::detail
