// A group of vector lanes adds the element rows of one matrix row, one after the other; the entries of an
// element row have distinct places. A GPU sums in scratch where the rows fit it.
#include <fem/detail/gather_short_rows.hpp>
#include <trowel/core/detail/cache_hints.hpp>

namespace trowel::fem::detail {
/// Reads the place in its row of an entry of a run's element matrices.
template <class Integer>
struct StoredPlaces {
  Integer const* places;

  KOKKOS_FORCEINLINE_FUNCTION Integer const* of_row(int /*slot*/, int start) const { return places + start; }
  KOKKOS_FORCEINLINE_FUNCTION int operator()(Integer const* row, int j, std::int64_t, int) const {
    return row[j];
  }
};

/// Looks it up among the graph's columns.
struct SearchedPlaces {
  ElementUnknowns unknowns;
  int const* columns;

  KOKKOS_FORCEINLINE_FUNCTION int const* of_row(int slot, int /*start*/) const {
    return unknowns.nodes_at(static_cast<int>(static_cast<unsigned>(slot) / unknowns.functions));
  }
  KOKKOS_FORCEINLINE_FUNCTION int operator()(int const* nodes, int j, std::int64_t offset, int length) const {
    return find_column(columns + offset, length, unknowns.unknown(nodes, j));
  }
};

/// `Width` is that of the element matrices of a scalar field on a CPU, or 0 for any field and element.
/// A GPU's thread has `InFlight` loads under way at once.
template <class Places, int Width, int InFlight>
struct GatherMatrixKernel {
  static constexpr char const* label = "trowel::fem::gather_matrix";
  static constexpr int in_flight = on_gpu ? InFlight : 1, look_ahead = 12;
  Rows rows;
  Unknowns unknowns;
  int any_width, lanes, rows_per_team, scratch_per_row;
  double const* results;
  Places places;
  RowOffsets offsets;
  double* values;

  /// Component `c` of a node, and the element rows that it adds.
  struct Row {
    std::int64_t offset;
    int length, c, begin, end;
  };

  KOKKOS_FORCEINLINE_FUNCTION int width() const { return Width > 0 ? Width : any_width; }
  KOKKOS_FORCEINLINE_FUNCTION int components() const { return Width > 0 ? 1 : unknowns.components; }

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    double* const scratch =
        on_gpu && scratch_per_row > 0
            ? trowel::detail::team_scratch<double>(team, sizeof(double) * rows_per_team * scratch_per_row)
            : nullptr;
    int const first = team.league_rank() * rows_per_team;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, math::min(rows_per_team, rows.count - first)),
                         [&](int rank) { add_node(team, first + rank, scratch + rank * scratch_per_row); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_node(Team const& team, int r, double* sums) const {
    int const node = rows.nodes[r], begin = rows.offsets[r], end = rows.offsets[r + 1];
    for (int c = 0; c < components(); ++c) {
      int const owned = node < 0 ? ~node : node, unknown = Width > 0 ? owned : unknowns(owned, c);
      std::int64_t const offset = offsets[unknown];
      Row const row{offset, static_cast<int>(offsets[unknown + 1] - offset), c, begin, end};
      double* const entries = values + offset;
      auto const all = Kokkos::ThreadVectorRange(team, row.length);
      if (on_gpu && scratch_per_row > 0) {
        add_rows(team, row, sums,
                 [&] { Kokkos::parallel_for(all, [&](int j) { sums[j] = node < 0 ? 0 : entries[j]; }); });
        Kokkos::parallel_for(all, [&](int j) { entries[j] = sums[j]; });
      } else {
        if (node < 0) Kokkos::parallel_for(all, [&](int j) { entries[j] = 0; });
        add_rows(team, row, entries, [] {});
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION int start_of(int slot, int c) const {
    return (slot * components() + c) * width();
  }

  /// Calls `set_sums` once the first loads are on their way, so that it waits for memory together with them.
  template <class SetSums>
  KOKKOS_FORCEINLINE_FUNCTION void add_rows(Team const& team, Row const& row, double* sums,
                                            SetSums const& set_sums) const {
    int const step = on_gpu ? lanes : 1;
    for (int k = row.begin; k < row.end; k += in_flight) {
      if (!on_gpu && k + look_ahead < rows.slot_count)
        trowel::detail::prefetch_values(results + start_of(rows.slots[k + look_ahead], row.c), width());
      int starts[in_flight];
      decltype(places.of_row(0, 0)) keys[in_flight];
      TROWEL_UNROLL
      for (int m = 0; m < in_flight; ++m) {
        int const slot = m == 0 || k + m < row.end ? rows.slots[k + m] : 0;
        starts[m] = start_of(slot, row.c);
        keys[m] = places.of_row(slot, starts[m]);
      }
      for (int first = 0; first < width(); first += step) {
        // Each lane has its own copy of these, and one iteration of each range.
        double terms[in_flight] = {};
        int at[in_flight] = {};
        auto const columns = Kokkos::ThreadVectorRange(team, on_gpu ? math::min(step, width() - first) : 1);
        Kokkos::parallel_for(columns, [&](int lane) {
          TROWEL_UNROLL
          for (int m = 0; m < in_flight; ++m) {
            if (m > 0 && k + m >= row.end) break;
            terms[m] = results[starts[m] + first + lane];
            at[m] = places(keys[m], first + lane, row.offset, row.length);
          }
        });
        if (k == row.begin && first == 0) set_sums();
        TROWEL_UNROLL
        for (int m = 0; m < in_flight; ++m) {
          if (m == 0 || k + m < row.end) Kokkos::parallel_for(columns, [&](int) { sums[at[m]] += terms[m]; });
        }
      }
    }
  }
};

template <int Width = 0, int InFlight = 8, int ResidentTeams = 4, class Places>
void launch_gather_matrix(Queue const& queue, AssemblerState const& state, Run const& run,
                          Places const& places, double const* results, double* values) {
  Binding const& binding = *state.binding;
  int const width = state.element_unknowns(state.blocks[run.block]);
  int lanes = 4;
  while (lanes < std::min(width, 32)) lanes *= 2;
  int const rows_per_team = on_gpu ? 256 / lanes : 16;
  int scratch_per_row = on_gpu ? binding.longest_row : 0;
  if (sizeof(double) * rows_per_team * scratch_per_row > trowel::detail::max_scratch_bytes)
    scratch_per_row = 0;
  launch_teams<256, ResidentTeams>(queue,
                                   {ceil_div(run.rows.count, rows_per_team), rows_per_team, lanes,
                                    sizeof(double) * rows_per_team * scratch_per_row},
                                   GatherMatrixKernel<Places, Width, InFlight>{
                                       run.rows, state.unknowns(), width, lanes, rows_per_team,
                                       scratch_per_row, results, places, binding.key.offsets, values});
}

void gather_matrix(Queue const& queue, AssemblerState const& state, Run const& run, double const* results,
                   double* values) {
  Binding const& binding = *state.binding;
  Block const& block = state.blocks[run.block];
  auto const with = [&](auto const& places) {
    // The long rows of large elements hide latency best with many warps, and so with few loads in registers.
    if constexpr (on_gpu) {
      if (state.element_unknowns(block) > 16)
        return launch_gather_matrix<0, 2, 8>(queue, state, run, places, results, values);
    }
    launch_gather_matrix(queue, state, run, places, results, values);
  };
  if (binding.places.empty()) return with(SearchedPlaces{{state, block, run.elements}, binding.key.columns});
  unsigned char const* const bytes = binding.places[run.block].data();
  std::size_t const first = run.elements.first * state.matrix_entries(block);
  if (binding.is_wide())
    return with(StoredPlaces<std::uint16_t>{reinterpret_cast<std::uint16_t const*>(bytes) + first});
  StoredPlaces<std::uint8_t> const places{bytes + first};
  // Short rows spend most of their time on loops and indices.
  constexpr int short_width = GatherShortRowsKernel::width;
  if (state.space.components() != 1 || state.element_unknowns(block) != short_width) return with(places);
  if (on_gpu && launch_if_short(queue, {run.rows, binding.longest_row | 1, results, places.places,
                                        binding.key.offsets, values})) {
    return;
  }
  launch_gather_matrix<on_gpu ? 0 : short_width>(queue, state, run, places, results, values);
}
}  // namespace trowel::fem::detail
