// What the compiled assembler hands to the kernels that hold the user's point function.
#pragma once
#include <trowel/core/detail/launch.hpp>
#include <trowel/core/detail/vector_lanes.hpp>
#include <trowel/core/math.hpp>
#include <trowel/fem/detail/unknowns.hpp>

#include <cstdint>

namespace trowel::fem::detail {
using trowel::detail::ceil_div;
using trowel::detail::launch;
using trowel::detail::launch_teams;
using trowel::detail::on_gpu;
using trowel::detail::Team;

/// The cells that one thread works on together, in a CPU's vector lanes.
inline constexpr int pack_size = on_gpu ? 1 : 8;

struct alignas(sizeof(double) * pack_size) Pack {
  double lanes[pack_size];
};

KOKKOS_FORCEINLINE_FUNCTION void add_scaled(Pack& sum, double factor, Pack const& x) {
  TROWEL_EIGHT_LANES
  for (int lane = 0; lane < pack_size; ++lane) sum.lanes[lane] += factor * x.lanes[lane];
}

/// What is wanted of the point function.
enum class Mode {
  value,
  directional,  ///< its derivative along a field, or in one parameter
  linear,       ///< all its derivatives in u and grad u
  functional    ///< a number, or nothing
};

/// What multiplies the basis functions.
enum class Integrand {
  terms,       ///< gives element vectors
  transposed,  ///< the transpose of the linear terms times the direction; gives element vectors
  matrix,      ///< the linear terms times each basis function; gives element matrices
  diagonal     ///< the same, but gives their diagonals
};

struct PointSources {
  double const* parameters;  ///< followed by a NaN
  int parameter_count, seeded_parameter;
  double const* first_auxiliary;
  int auxiliary_count, slot_stride, field_stride;

  KOKKOS_FORCEINLINE_FUNCTION double parameter(int k) const {
    return parameters[k >= 0 && k < parameter_count ? k : parameter_count];
  }
  KOKKOS_FORCEINLINE_FUNCTION double auxiliary(int k, int slot) const {
    return *(k >= 0 && k < auxiliary_count ? first_auxiliary + k * field_stride + slot * slot_stride
                                           : parameters + parameter_count);
  }
};

/// The values at the quadrature points of a run of cells or facets. Each pack of cells has a record of
/// planes, and each plane has a Pack for each point. A field has, for each component, a plane for each slot:
/// its value, then its derivatives along the reference axes. The auxiliary fields come first.
struct Records {
  Pack* data;
  int points, slots;
  int planes;                         ///< of a record
  int geometry, u, direction, terms;  ///< the first plane of each field

  KOKKOS_FORCEINLINE_FUNCTION Pack* plane(int pack, int index) const {
    return data + (static_cast<std::int64_t>(pack) * planes + index) * points;
  }
  KOKKOS_FORCEINLINE_FUNCTION double& at(int place, int index, int point) const {
    return plane(place / pack_size, index)[point].lanes[place % pack_size];
  }
};

/// A basis function's slots at a point.
struct alignas(16) Slots {
  double values[4];
};

/// A basis at the points of a rule, as kernels read it.
struct BasisTables {
  int dimension, functions, points;
  int line_functions, line_points;  ///< 0 unless it is a product of lines, for sum factorisation
  Slots const* table;               ///< points x functions
  double const* line;               ///< 2 x line_points x line_functions: values, then slopes

  KOKKOS_FORCEINLINE_FUNCTION Slots const& at(int point, int function) const {
    return table[point * functions + function];
  }
};

/// `count` of a block's cells or facets, from the place `first` on in the order in which they are assembled.
struct Elements {
  int const* order;  ///< null for the block's own
  int first, count;

  KOKKOS_FORCEINLINE_FUNCTION int operator[](int place) const {
    return order ? order[first + place] : first + place;
  }
};

/// A field on the elements of a block.
struct Field {
  BasisTables basis;
  int const* nodes;  ///< elements x functions
  Unknowns unknowns;
  NodalValues values;

  KOKKOS_FORCEINLINE_FUNCTION int node(std::int64_t element, int function) const {
    return nodes[element * basis.functions + function];
  }
};

/// Cells or facets of one type. Records and results are by place; the other arrays are the whole block's.
struct Batch {
  Mode mode;
  Integrand integrand;
  Elements elements;
  int first_cell;
  int const *groups, *cells, *sides;  ///< the last two for facets alone
  double const* weights;
  PointSources sources;
  Records records;

  Field geometry, u;
  bool has_direction;
  NodalValues direction;
  unsigned char const* is_zero;  ///< for each unknown, whether to read the direction as 0; or null
  double* results;               ///< an element vector, an element matrix or an integral for each place
};

/// The most cells that a team on hexahedra takes. The results have room for that many beyond a batch.
inline constexpr int max_team_cells = 32;

/// The largest elements of the dense kernel: the quadratic tetrahedron, with four components.
inline constexpr int max_dense_functions = 10, max_dense_vertices = 10, max_dense_components = 4;

/// A point function, and what launches it in each of three ways.
struct Kernels {
  using Launch = void (*)(Queue const& queue, void const* function, Batch const& batch);

  void const* function = nullptr;
  Launch points = nullptr;                      ///< on records, for any element
  Launch dense = nullptr, hexahedra = nullptr;  ///< from nodes to results; null where there is none
};
}  // namespace trowel::fem::detail
