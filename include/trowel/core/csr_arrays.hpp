#pragma once
#include <trowel/core/spaces.hpp>

#include <cstdint>

namespace trowel {
/// Lists of entities in compressed rows: row r holds `entries(k)` for k in [offsets(r), offsets(r + 1)).
struct CsrArrays {
  Span<std::int64_t const> offsets;
  Span<int const> entries;

  KOKKOS_FUNCTION std::int64_t rows() const {
    return offsets.extent(0) == 0 ? 0 : static_cast<std::int64_t>(offsets.extent(0)) - 1;
  }
};
}  // namespace trowel
