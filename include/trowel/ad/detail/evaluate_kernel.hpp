// The launch behind `evaluate`. On its way to the caller's kernel an array is, in turn:
//
//   Marked        the DualArray with its role: input, input in scratch, or output   (arguments.hpp)
//   Operand       the same without its types, for the compiled checks and planning  (schedule.hpp)
//   Argument      its address and layout, as the launch holds them                  (arguments.hpp)
//   ChunkReader,  one lane's derivatives of it, which the kernel gets               (chunk_access.hpp)
//   ChunkWriter
#pragma once
#include <trowel/ad/detail/arguments.hpp>

#include <algorithm>

namespace trowel::ad::detail {
template <class... Values>
inline constexpr bool uses_scratch = ((Argument<Values>::role == Role::scratch_input) || ...);

/// With its position, so that a class can inherit several arguments of one type.
template <std::size_t Position, class Value>
struct Positioned {
  Argument<Value> argument;
};

template <int Width, class Kernel, class Positions, class... Values>
struct EvaluateKernel;

template <int Width, class Kernel, std::size_t... Position, class... Values>
struct EvaluateKernel<Width, Kernel, std::index_sequence<Position...>, Values...>
    : Positioned<Position, Values>... {
  Kernel kernel;
  Schedule schedule;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    Tile const tile = schedule.tile(team.league_rank());
    char* scratch = nullptr;
    if constexpr (uses_scratch<Values...>) {
      scratch = trowel::detail::team_scratch<char>(team, schedule.shape.scratch_bytes);
      for_each_lane(team, tile, copying_rows(), scratch, [&](Place const& place) {
        (copy_to_scratch(static_cast<Positioned<Position, Values> const&>(*this).argument, place), ...);
      });
      team.team_barrier();
    }
    if (on_gpu || Width > 1 || schedule.has_constants) {
      for_each_lane(team, tile, schedule.rows, scratch, [&](Place const& place) { run(place); });
    } else {
      // A second copy of the loops, since here the tests for constants cost as much as the arithmetic.
      for_each_lane(team, tile, schedule.rows, scratch, [&](Place place) {
        place.chunk.in_every_array = true;
        run(place);
      });
    }
  }

 private:
  /// How many rows of lanes share the copy to scratch.
  KOKKOS_FORCEINLINE_FUNCTION int copying_rows() const { return on_gpu ? schedule.rows : 1; }

  KOKKOS_FORCEINLINE_FUNCTION void run(Place const& place) const {
    kernel(place.cell, place.row,
           static_cast<Positioned<Position, Values> const&>(*this).argument.template at<Width>(place)...);
  }

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION void copy_to_scratch(Argument<Value> const& input, Place const& place) const {
    if constexpr (Argument<Value>::role == Role::scratch_input)
      input.template copy_to_scratch<Width>(place, copying_rows());
  }

  KOKKOS_FORCEINLINE_FUNCTION Place place_of(Tile const& tile, unsigned lane, char* scratch) const {
    unsigned const fastest = schedule.cells_fastest ? tile.cells : tile.chunks;
    int const inner = lane % fastest, row = lane / fastest % schedule.rows,
              outer = lane / fastest / schedule.rows;
    return {tile, chunk_of<Width>(tile, schedule.cells_fastest ? outer : inner),
            tile.first_cell + (schedule.cells_fastest ? inner : outer), row, scratch};
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_lane([[maybe_unused]] Team const& team, Tile const& tile,
                                                 int rows, char* scratch, Body const& body) const {
    if constexpr (on_gpu) {
      Kokkos::parallel_for(Kokkos::TeamVectorRange(team, tile.cells * rows * tile.chunks),
                           [&](int lane) { body(place_of(tile, lane, scratch)); });
    } else {
      // A CPU team is one thread, which counts where a GPU's lanes divide.
      for (int cell = tile.first_cell; cell < tile.first_cell + tile.cells; ++cell) {
        for (int row = 0; row < rows; ++row) {
          for (int chunk = 0; chunk < tile.chunks; ++chunk)
            body(Place{tile, chunk_of<Width>(tile, chunk), cell, row, scratch});
        }
      }
    }
  }
};

/// Steps down from `Width` to the width of the schedule.
template <int Width, class Kernel, std::size_t... Position, class... Values>
void launch_width(Queue const& queue, char const* label, Schedule const& schedule, Kernel const& kernel,
                  Operand const* operands, std::index_sequence<Position...> positions,
                  Values const&... values) {
  if constexpr (Width > 1) {
    if (schedule.width < Width)
      return launch_width<narrower(Width)>(queue, label, schedule, kernel, operands, positions, values...);
  }
  EvaluateKernel<Width, Kernel, std::index_sequence<Position...>, Values...> const teams{
      {Argument<Values>(values, operands[Position])}..., kernel, schedule};
  trowel::detail::launch_teams<trowel::detail::block_size, resident_teams>(queue, label, schedule.shape,
                                                                           teams);
}

template <class Kernel, class... Values>
void launch_chunks(Queue const& queue, char const* label, std::int64_t cells, std::int64_t rows,
                   Kernel const& kernel, Values const&... values) {
  Operand operands[] = {operand_of(values)...};
  Schedule const schedule = make_schedule(label, cells, rows, operands, sizeof...(Values));
  if constexpr (uses_scratch<Values...>) {
    if (schedule.shape.scratch_bytes == 0)
      return launch_chunks(queue, label, cells, rows, kernel, without_scratch(values)...);
  }
  constexpr int widest = widest_chunk(std::max({std::size_t{0}, scalar_bytes_of<Values>...}));
  launch_width<widest>(queue, label, schedule, kernel, operands, std::index_sequence_for<Values...>{},
                       values...);
}

/// Gives each of the first `Left` values its final role, and moves it to the end.
template <std::size_t Left, class Kernel, class First, class... Rest>
void decide_roles(Queue const& queue, char const* label, std::int64_t cells, std::int64_t rows,
                  Kernel const& kernel, First const& first, Rest const&... rest) {
  if constexpr (Left == 0) {
    launch_chunks(queue, label, cells, rows, kernel, first, rest...);
  } else if constexpr (!is_undecided<First>) {
    decide_roles<Left - 1>(queue, label, cells, rows, kernel, rest..., with_role(first));
  } else if (first.array.derivative_count() == 0) {
    decide_roles<Left - 1>(queue, label, cells, rows, kernel, rest..., decided<Role::plain_input>(first));
  } else {
    decide_roles<Left - 1>(queue, label, cells, rows, kernel, rest..., decided<Role::input>(first));
  }
}
}  // namespace trowel::ad::detail
