#include <fem/detail/gather.hpp>

#include <fmt/core.h>

#include <limits>

namespace trowel::fem::detail {
struct SetKernel {
  static constexpr char const* label = "trowel::fem::set";
  double* values;
  double value;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { values[i] = value; }
};

void set_to(Queue const& queue, double* values, std::size_t count, double value) {
  launch(queue, count, SetKernel{values, value});
}

template <bool IsScalar>
struct GatherVectorKernel {
  static constexpr char const* label = "trowel::fem::gather_vector";
  Rows rows;
  Unknowns unknowns;
  double const* elements;
  double* result;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    int const node = rows.nodes[row], begin = rows.offsets[row], end = rows.offsets[row + 1];
    int const components = IsScalar ? 1 : unknowns.components;
    for (int c = 0; c < components; ++c) {
      double& total = result[unknowns(node < 0 ? ~node : node, c)];
      double sum = node < 0 ? 0 : total;
      // A GPU has the loads of a whole group in flight at once.
      constexpr int group = on_gpu ? 8 : 1;
      for (int k = begin; k < end; k += group) {
        double terms[group];
        TROWEL_UNROLL
        for (int m = 0; m < group; ++m)
          terms[m] = m == 0 || k + m < end ? elements[rows.slots[k + m] * components + c] : 0;
        TROWEL_UNROLL
        for (int m = 0; m < group; ++m) sum += terms[m];
      }
      total = sum;
    }
  }
};

void gather_vector(Queue const& queue, Rows const& rows, Unknowns unknowns, double const* elements,
                   double* result) {
  if (unknowns.components == 1) {
    launch(queue, rows.count, GatherVectorKernel<true>{rows, unknowns, elements, result});
  } else {
    launch(queue, rows.count, GatherVectorKernel<false>{rows, unknowns, elements, result});
  }
}

/// A group of vector lanes adds the element rows of one matrix row, one after the other; the entries of an
/// element row have distinct places. A GPU sums in scratch where the rows fit it.
template <class Place>
struct GatherMatrixKernel {
  static constexpr char const* label = "trowel::fem::gather_matrix";
  static constexpr int in_flight = on_gpu ? 8 : 1;
  Rows rows;
  Unknowns unknowns;
  int width, lanes, rows_per_team, scratch_per_row;
  double const* elements;
  Place const* places;
  std::int64_t const* offsets;
  double* values;

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    double* const scratch =
        on_gpu && scratch_per_row > 0
            ? trowel::detail::team_scratch<double>(team, sizeof(double) * rows_per_team * scratch_per_row)
            : nullptr;
    int const first = team.league_rank() * rows_per_team;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, math::min(rows_per_team, rows.count - first)),
                         [&](int rank) {
                           int const node = rows.nodes[first + rank], begin = rows.offsets[first + rank],
                                     end = rows.offsets[first + rank + 1];
                           for (int c = 0; c < unknowns.components; ++c) {
                             int const unknown = unknowns(node < 0 ? ~node : node, c);
                             double* const row = values + offsets[unknown];
                             auto const length = static_cast<int>(offsets[unknown + 1] - offsets[unknown]);
                             auto const entries = Kokkos::ThreadVectorRange(team, length);
                             if (on_gpu && scratch_per_row > 0) {
                               double* const sums = scratch + rank * scratch_per_row;
                               Kokkos::parallel_for(entries, [&](int j) { sums[j] = node < 0 ? 0 : row[j]; });
                               add_rows(team, begin, end, c, sums);
                               Kokkos::parallel_for(entries, [&](int j) { row[j] = sums[j]; });
                             } else {
                               if (node < 0) Kokkos::parallel_for(entries, [&](int j) { row[j] = 0; });
                               add_rows(team, begin, end, c, row);
                             }
                           }
                         });
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_rows(Team const& team, int begin, int end, int c, double* sums) const {
    int const step = on_gpu ? lanes : 1;
    for (int k = begin; k < end; k += in_flight) {
      int starts[in_flight];
      TROWEL_UNROLL
      for (int m = 0; m < in_flight; ++m)
        starts[m] = m == 0 || k + m < end ? (rows.slots[k + m] * unknowns.components + c) * width : 0;
      for (int first = 0; first < width; first += step) {
        // Each lane has its own copy of these, and one iteration of each range.
        double terms[in_flight] = {};
        int at[in_flight] = {};
        auto const columns = Kokkos::ThreadVectorRange(team, on_gpu ? math::min(step, width - first) : 1);
        Kokkos::parallel_for(columns, [&](int lane) {
          TROWEL_UNROLL
          for (int m = 0; m < in_flight; ++m) {
            if (m > 0 && k + m >= end) break;
            terms[m] = elements[starts[m] + first + lane];
            at[m] = places[starts[m] + first + lane];
          }
        });
        TROWEL_UNROLL
        for (int m = 0; m < in_flight; ++m) {
          if (m == 0 || k + m < end) Kokkos::parallel_for(columns, [&](int) { sums[at[m]] += terms[m]; });
        }
      }
    }
  }
};

template <class Place>
void launch_gather_matrix(Queue const& queue, AssemblerState const& state, Plan::Run const& run,
                          double const* elements, double* values) {
  Binding const& binding = *state.binding;
  int const width = state.element_unknowns(state.blocks[run.block]);
  int lanes = 4;
  while (lanes < std::min(width, 32)) lanes *= 2;
  int const rows_per_team = on_gpu ? 256 / lanes : 16;
  int scratch_per_row = on_gpu ? binding.longest_row : 0;
  if (sizeof(double) * rows_per_team * scratch_per_row > trowel::detail::max_scratch_bytes)
    scratch_per_row = 0;
  auto const* const places = reinterpret_cast<Place const*>(binding.places[run.block].data()) +
                             std::int64_t{run.first} * width * width;
  launch_teams<256, 4>(
      queue,
      {ceil_div(run.rows.count, rows_per_team), rows_per_team, lanes,
       sizeof(double) * rows_per_team * scratch_per_row},
      GatherMatrixKernel<Place>{run.rows, state.unknowns(), width, lanes, rows_per_team, scratch_per_row,
                                elements, places, binding.offsets.data(), values});
}

void gather_matrix(Queue const& queue, AssemblerState const& state, Plan::Run const& run,
                   double const* elements, double* values) {
  if (state.binding->is_wide()) {
    launch_gather_matrix<std::uint16_t>(queue, state, run, elements, values);
  } else {
    launch_gather_matrix<std::uint8_t>(queue, state, run, elements, values);
  }
}

struct CopyMatricesKernel {
  static constexpr char const* label = "trowel::fem::copy_matrices";
  int const* nodes;
  Unknowns unknowns;
  int width;
  unsigned char const* is_fixed;
  double const* elements;
  double* values;

  KOKKOS_FUNCTION void operator()(std::int64_t k) const {
    int const row = static_cast<int>(k) / width;
    values[k] = is_fixed && is_fixed[unknowns(nodes[row / unknowns.components], row % unknowns.components)]
                    ? 0
                    : elements[k];
  }
};

void copy_matrices(Queue const& queue, AssemblerState const& state, Plan::Run const& run, bool skips_fixed,
                   double const* elements, double* values) {
  Restriction const& field = state.blocks[run.block].unknown();
  int const width = state.element_unknowns(state.blocks[run.block]);
  launch(queue, run.count * width * width,
         CopyMatricesKernel{field.nodes.data() + std::int64_t{run.first} * field.basis.functions,
                            state.unknowns(), width, skips_fixed ? state.is_fixed.data() : nullptr, elements,
                            values});
}

struct SumTermsKernel {
  static constexpr char const* label = "trowel::fem::sum_terms";
  Records records;
  int count;
  double* sums;

  KOKKOS_FUNCTION void operator()(std::int64_t k) const {
    int const first = static_cast<int>(k) * cells_per_sum;
    double sum = 0;
    for (int cell = first; cell < math::min(first + cells_per_sum, count); ++cell) {
      for (int point = 0; point < records.points; ++point) sum += records.at(cell, records.terms, point);
    }
    sums[k] = sum;
  }
};

void sum_terms(Queue const& queue, Records const& records, int count, double* sums) {
  launch(queue, ceil_div(count, cells_per_sum), SumTermsKernel{records, count, sums});
}

/// Places one row of an element matrix, and reduces to the lowest missing entry: its row, then its column.
struct FindPlacesKernel {
  static constexpr char const* label = "trowel::fem::find_places";
  int const* nodes;
  Unknowns unknowns;
  int functions;
  bool is_wide;
  std::int64_t const* offsets;
  int const* columns;
  unsigned char* places;

  KOKKOS_FUNCTION void operator()(std::int64_t element_row, std::int64_t& missing) const {
    int const components = unknowns.components, width = functions * components;
    int const row = unknowns(nodes[element_row / components], static_cast<int>(element_row % components));
    int const *const listed = columns + offsets[row], *const element =
                                                          nodes + element_row / width * functions;
    auto const length = static_cast<int>(offsets[row + 1] - offsets[row]);
    for (int j = 0; j < width; ++j) {
      int const column = unknowns(element[j / components], j % components),
                place = find(listed, length, column);
      if (place == length) missing = math::min(missing, std::int64_t{row} << 32 | column);
      if (is_wide) {
        reinterpret_cast<std::uint16_t*>(places)[element_row * width + j] = static_cast<std::uint16_t>(place);
      } else {
        places[element_row * width + j] = static_cast<unsigned char>(place);
      }
    }
  }

  /// Bisects, and reads the whole row only if it is not sorted.
  KOKKOS_FUNCTION static int find(int const* listed, int length, int column) {
    int place = 0;
    for (int span = length; span > 1; span -= span / 2)
      place += listed[place + span / 2] <= column ? span / 2 : 0;
    if (length > 0 && listed[place] == column) return place;
    for (place = 0; place < length && listed[place] != column;) ++place;
    return place;
  }
};

Span<unsigned char> find_places(Queue const& queue, AssemblerState const& state, Block const& block,
                                Binding const& binding) {
  std::int64_t const width = state.element_unknowns(block), rows = block.count * width;
  auto const places =
      allocate<unsigned char>(queue, "trowel::fem::places", rows * width * (binding.is_wide() ? 2 : 1));
  std::int64_t missing = 0;
  trowel::detail::launch_reduce(
      queue, rows,
      FindPlacesKernel{block.unknown().nodes.data(), state.unknowns(), block.unknown().basis.functions,
                       binding.is_wide(), binding.offsets.data(), binding.key.columns, places.data()},
      Kokkos::Min<std::int64_t>(missing));
  queue.fence(FindPlacesKernel::label);
  if (missing != std::numeric_limits<std::int64_t>::max()) {
    refuse_call(fmt::format("the matrix's graph lacks the entry in row {} and column {}", missing >> 32,
                            missing & 0xffffffff));
  }
  return places;
}
}  // namespace trowel::fem::detail
