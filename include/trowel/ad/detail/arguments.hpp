// The arguments of `evaluate` as a launch holds them, and what each becomes for one lane.
#pragma once
#include <trowel/ad/detail/chunk_access.hpp>
#include <trowel/ad/dual_array.hpp>

#include <utility>

namespace trowel::ad::detail {
/// An array with what the kernel does to it.
template <class T, int Rank, Role ItsRole>
struct Marked {
  DualArray<T, Rank> array;
};

template <class Value>
inline constexpr bool is_undecided = false;
template <class T, int Rank>
inline constexpr bool is_undecided<Marked<T, Rank, Role::undecided_input>> = true;

template <class Value>
inline constexpr std::size_t scalar_bytes_of = 0;
template <class T, int Rank, Role ItsRole>
inline constexpr std::size_t scalar_bytes_of<Marked<T, Rank, ItsRole>> = sizeof(T);

template <Role Decided, class T, int Rank>
Marked<T, Rank, Decided> decided(Marked<T, Rank, Role::undecided_input> const& marked) {
  return {marked.array};
}

template <class T, int Rank>
Marked<T const, Rank, Role::input> with_role(DualArray<T, Rank> const& array) {
  return {array};
}

template <class Value>
Value const& with_role(Value const& value) {
  return value;
}

template <class T, int Rank>
Marked<T, Rank, Role::input> without_scratch(Marked<T, Rank, Role::scratch_input> const& marked) {
  return {marked.array};
}

template <class Value>
Value const& without_scratch(Value const& value) {
  return value;
}

template <class T, int Rank, Role ItsRole>
Operand operand_of(Marked<T, Rank, ItsRole> const& marked) {
  return {ItsRole, marked.array.info(), sizeof(T)};
}

template <class Value>
Operand operand_of([[maybe_unused]] Value const& value) {
  Operand operand;
  if constexpr (Kokkos::is_view<Value>::value) {
    if constexpr (std::is_arithmetic_v<typename Value::value_type>)
      operand.view = trowel::detail::describe_view(value);
  }
  return operand;
}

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

  Argument(Value const& given, Operand const& /*operand*/) : value(given) {}

  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION Value const& at(Place const& /*place*/) const {
    return value;
  }
};

/// An array that is read or written where it is.
template <class T, int Rank, Role ItsRole>
struct Argument<Marked<T, Rank, ItsRole>> {
  static constexpr Role role = ItsRole;
  T* values;
  Layout layout;

  Argument(Marked<T, Rank, ItsRole> const& /*marked*/, Operand const& operand)
      : values(static_cast<T*>(const_cast<void*>(operand.array.values))), layout(operand.array.layout) {}

  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION auto at(Place const& place) const {
    using Scalar = std::remove_const_t<T>;
    using Reader = std::conditional_t<role == Role::plain_input, PlainReader<Scalar, Rank>,
                                      ChunkReader<Scalar, Rank, Width>>;
    using Access = std::conditional_t<role == Role::output, ChunkWriter<Scalar, Rank, Width>, Reader>;
    return Access(values, layout, place.tile.first_derivative, place.chunk);
  }
};

/// An input that is read from its copy in team scratch.
template <class T, int Rank>
struct Argument<Marked<T const, Rank, Role::scratch_input>> {
  static constexpr Role role = Role::scratch_input;
  Argument<Marked<T const, Rank, Role::input>> source;
  Layout layout;
  int offset, cell_elements;

  Argument(Marked<T const, Rank, role> const& marked, Operand const& operand)
      : source({marked.array}, operand),
        layout(operand.scratch_layout),
        offset(operand.scratch_offset),
        cell_elements(static_cast<int>(layout.elements(1))) {}

  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION auto at(Place const& place) const {
    return access<ChunkReader<T, Rank, Width, false>>(place, place.chunk);
  }

  /// The `rows` lanes that have the same cell and chunk share the copying of that cell's elements.
  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION void copy_to_scratch(Place const& place, int rows) const {
    Chunk chunk = place.chunk;
    chunk.has_value = chunk.first == 0;
    if (!on_gpu) chunk.first_own = 0;  // One thread may as well store whole vectors.
    auto const from = source.template at<Width>(place);
    auto const to = access<ChunkWriter<T, Rank, Width>>(place, chunk);

    // A GPU's lane reads several elements before it stores one, so as to wait for memory once.
    constexpr int batch = on_gpu && Rank > 2 ? 3 : 1;
    for (int first = place.row; first < cell_elements; first += batch * rows) {
      Dual<T, Width> elements[batch];
      for (int i = 0, element = first; i < batch; ++i, element += rows) {
        if (element < cell_elements)
          elements[i] = read(from, place.cell, element, std::make_index_sequence<Rank>{});
      }
      for (int i = 0, element = first; i < batch; ++i, element += rows) {
        if (element < cell_elements)
          to.at_offset(place.cell * layout.strides[0] + element * (layout.derivatives + 1)) = elements[i];
      }
    }
  }

 private:
  template <class Access>
  KOKKOS_FORCEINLINE_FUNCTION Access access(Place const& place, Chunk const& chunk) const {
    return Access(reinterpret_cast<T*>(place.scratch + offset), layout, 0, chunk,
                  place.tile.first_cell * layout.strides[0]);
  }

  /// A cell's element number `element`, in row-major order.
  template <class Reader, std::size_t... Axis>
  KOKKOS_FORCEINLINE_FUNCTION auto read(Reader const& from, int cell, unsigned element,
                                        std::index_sequence<Axis...> /*axes*/) const {
    unsigned index[Rank] = {static_cast<unsigned>(cell)};
    for (int axis = Rank - 1; axis > 0; --axis) {
      index[axis] = axis == 1 ? element : element % layout.extents[axis];
      element /= layout.extents[axis];
    }
    return from(index[Axis]...);
  }
};
}  // namespace trowel::ad::detail
