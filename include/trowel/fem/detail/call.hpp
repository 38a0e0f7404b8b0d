// What an Assembler hands to the compiled code.
#pragma once
#include <trowel/fem/detail/batch.hpp>

#include <cstddef>
#include <cstdint>

namespace trowel::fem::detail {
enum class Operation {
  residual,
  product,
  parameter,
  transposed,
  diagonal,
  matrix,
  elements,
  triplets,
  integral,
  visit
};

/// One call of an assembler.
struct Call {
  Operation operation;
  Kernels kernels;
  Span<double const> u;
  Span<double> result{};
  Span<double const> direction{};
  int parameter = -1;
};

/// Where the rows of a graph start, in integers of 32 or 64 bits.
struct RowOffsets {
  void const* data = nullptr;
  bool is_long = false;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t operator[](std::int64_t row) const {
    return is_long ? static_cast<std::int64_t const*>(data)[row]
                   : static_cast<std::uint32_t const*>(data)[row];
  }
};

/// The arrays of a matrix's graph.
struct GraphKey {
  RowOffsets offsets{};
  int const* columns = nullptr;
  std::size_t rows = 0, entries = 0;
};
}  // namespace trowel::fem::detail
