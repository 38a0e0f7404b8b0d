#pragma once
#include <trowel/ad/detail/chunk_access.hpp>
#include <trowel/ad/dual_array.hpp>

namespace trowel::ad::detail {
/// An array as `output` or `in_scratch` has marked it.
template <class T, int Rank, Role ItsRole>
struct Marked {
  DualArray<T, Rank> array;
};

/// Where a lane works.
struct Place {
  Tile tile;
  Chunk chunk;
  int cell, row;
  char* scratch;
};

/// An argument that is no DualArray reaches the kernel as it is.
template <class Value>
struct Argument {
  static constexpr Role role = Role::other;
  Value value;

  static Operand describe(Value const& /*value*/) { return {}; }
  Argument(Value const& given, Operand const& /*operand*/) : value(given) {}

  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION Value const& at(Place const& /*place*/) const {
    return value;
  }
};

template <class T, int Rank, Role ItsRole>
struct Argument<Marked<T, Rank, ItsRole>> {
  using Scalar = std::remove_const_t<T>;
  static constexpr Role role = ItsRole;
  T* values;
  Layout layout;
  int scratch_offset;

  static Operand describe(Marked<T, Rank, ItsRole> const& marked) {
    return {role, marked.array.info(), sizeof(T)};
  }
  Argument(Marked<T, Rank, ItsRole> const& /*marked*/, Operand const& operand)
      : values(static_cast<T*>(const_cast<void*>(operand.array.values))),
        layout(operand.array.layout),
        scratch_offset(operand.scratch_offset) {}

  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION auto at(Place const& place) const {
    if constexpr (role == Role::output) {
      return ChunkWriter<Scalar, Rank, Width>(values, layout, place.tile.first_derivative, place.chunk);
    } else {
      if (role == Role::scratch_input && scratch_offset >= 0)
        return scratch_access<ChunkReader<Scalar, Rank, Width>>(place, place.chunk);
      return reader<Width>(place);
    }
  }

  /// The lanes of a cell share the copying of its elements, each for its own chunk.
  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION void copy_to_scratch(Place const& place, int rows) const {
    if (scratch_offset < 0) return;
    Chunk chunk = place.chunk;
    chunk.has_value = chunk.first == 0;
    if (!on_gpu) chunk.first_own = 0;  // One thread may as well store whole vectors.
    auto const from = reader<Width>(place);
    auto const to = scratch_access<ChunkWriter<Scalar, Rank, Width>>(place, chunk);
    int elements = 1;
    for (int axis = 1; axis < Rank; ++axis) elements *= layout.extents[axis];
    for (int element = place.row; element < elements; element += rows)
      copy_element(from, to, place.cell, element, std::make_index_sequence<Rank>{});
  }

 private:
  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION ChunkReader<Scalar, Rank, Width> reader(Place const& place) const {
    return {values, layout, place.tile.first_derivative, place.chunk};
  }

  /// Scratch holds the team's cells in row-major order: each element's slab of derivatives, then its value.
  template <class Access>
  KOKKOS_FORCEINLINE_FUNCTION Access scratch_access(Place const& place, Chunk const& chunk) const {
    Layout local = layout;
    int const derivatives = layout.derivatives == 0 ? 0 : place.tile.derivatives;
    local.first_derivative = -derivatives;
    local.derivative_stride = 1;
    int stride = derivatives + 1;
    for (int axis = Rank - 1; axis >= 0; --axis) {
      local.strides[axis] = stride;
      if (axis > 0) stride *= layout.extents[axis];
    }
    auto* const numbers = reinterpret_cast<Scalar*>(place.scratch + scratch_offset);
    return Access(numbers + derivatives, local, 0, chunk, place.tile.first_cell * local.strides[0]);
  }

  template <class From, class To, std::size_t... Axis>
  KOKKOS_FORCEINLINE_FUNCTION void copy_element(From const& from, To const& to, int cell, unsigned element,
                                                std::index_sequence<Axis...> /*axes*/) const {
    unsigned index[Rank] = {static_cast<unsigned>(cell)};
    for (int axis = Rank - 1; axis > 0; --axis) {
      index[axis] = axis == 1 ? element : element % layout.extents[axis];
      element /= layout.extents[axis];
    }
    to(index[Axis]...) = from(index[Axis]...);
  }
};

template <class T, int Rank>
Marked<T const, Rank, Role::input> with_role(DualArray<T, Rank> const& array) {
  return {array};
}

template <class Value>
Value const& with_role(Value const& value) {
  return value;
}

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
    if constexpr (((Argument<Values>::role == Role::scratch_input) || ...)) {
      scratch = trowel::detail::team_scratch<char>(team, schedule.shape.scratch_bytes);
      for_each_lane(team, tile, copying_rows(), scratch, [&](Place const& place) {
        (copy_to_scratch(static_cast<Positioned<Position, Values> const&>(*this).argument, place), ...);
      });
      team.team_barrier();
    }
    for_each_lane(team, tile, schedule.rows, scratch, [&](Place const& place) { run(place); });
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

template <class Kernel, int... Width, std::size_t... Position, class... Values>
void launch_chunks(Queue const& queue, char const* label, std::int64_t cells, std::int64_t rows,
                   Kernel const& kernel, std::integer_sequence<int, Width...> /*widths*/,
                   std::index_sequence<Position...> /*positions*/, Values const&... values) {
  Operand operands[] = {Argument<Values>::describe(values)...};
  Schedule const schedule = make_schedule(label, cells, rows, operands, sizeof...(Values));
  auto const launch_if_chosen = [&](auto width) {
    if (width() != schedule.width) return;
    EvaluateKernel<decltype(width)::value, Kernel, std::index_sequence<Position...>, Values...> const teams{
        {Argument<Values>(values, operands[Position])}..., kernel, schedule};
    trowel::detail::launch_teams(queue, label, schedule.shape, teams);
  };
  (launch_if_chosen(std::integral_constant<int, Width>{}), ...);
}
}  // namespace trowel::ad::detail
