// What the compiled assembler hands to the kernels that hold the user's point function.
#pragma once
#include <trowel/core/detail/launch.hpp>
#include <trowel/core/math.hpp>

#include <cstdint>

namespace trowel::fem::detail {
using trowel::detail::ceil_div;
using trowel::detail::launch;
using trowel::detail::launch_teams;
using trowel::detail::on_gpu;
using trowel::detail::Team;

/// The cells that one thread works on together, in a CPU's vector lanes.
inline constexpr int pack_size = on_gpu ? 1 : 8;

struct Pack {
  double lanes[pack_size];
};

/// What is wanted of the point function.
enum class Mode {
  value,
  directional,  ///< its derivative along a field, or in one parameter
  linear,       ///< all its derivatives in u and grad u
  functional    ///< a number, or nothing
};

struct PointSources {
  double const* parameters;
  int seeded_parameter;
  double const* first_auxiliary;
  int slot_stride, field_stride;

  KOKKOS_FORCEINLINE_FUNCTION double auxiliary(int k, int slot) const {
    return first_auxiliary[k * field_stride + slot * slot_stride];
  }
};

/// The values at the quadrature points of a run of cells or facets. Each pack of cells has a record of
/// planes, and each plane has a Pack for each point. A field has, for each component, a plane for each slot:
/// its value, then its derivatives along the reference axes.
struct Records {
  Pack* data;
  int points, slots;
  int planes;                                    ///< of a record
  int auxiliary, geometry, u, direction, terms;  ///< the first plane of each field

  KOKKOS_FORCEINLINE_FUNCTION Pack* plane(int pack, int index) const {
    return data + (static_cast<std::int64_t>(pack) * planes + index) * points;
  }
  KOKKOS_FORCEINLINE_FUNCTION double& at(int element, int index, int point) const {
    return plane(element / pack_size, index)[point].lanes[element % pack_size];
  }
};

/// A run of cells or facets of one type. Its arrays start at its first element.
struct Batch {
  Mode mode;
  int count, first_cell;
  int const *groups, *cells, *sides;  ///< the last two for facets alone
  double const *weights, *parameters;
  int seeded_parameter;  ///< or -1
  Records records;

  // For the fused kernels, which read the mesh and write element vectors or matrices themselves.
  int order;
  int const *nodes, *vertices;
  double const *coordinates, *u, *direction;
  double* elements;
};

/// The most cells that a team of a fused kernel takes; the workspace has room for that many beyond a batch.
inline constexpr int max_team_cells = 32;

/// A point function, and what launches it.
struct Kernels {
  using Launch = void (*)(Queue const& queue, void const* function, Batch const& batch);

  void const* function = nullptr;
  Launch points = nullptr;
  Launch fused = nullptr;  ///< null where there is none
};
}  // namespace trowel::fem::detail
