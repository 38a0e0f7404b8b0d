#include <fem/detail/gather.hpp>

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
  double const* results;
  double* vector;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    int const node = rows.nodes[row], begin = rows.offsets[row], end = rows.offsets[row + 1];
    int const owned = node < 0 ? ~node : node, components = IsScalar ? 1 : unknowns.components;
    for (int c = 0; c < components; ++c) {
      double& total = vector[IsScalar ? owned : unknowns(owned, c)];
      double sum = node < 0 ? 0 : total;
      // A GPU has the loads of a whole group in flight at once.
      constexpr int group = on_gpu ? 8 : 1;
      for (int k = begin; k < end; k += group) {
        double terms[group];
        TROWEL_UNROLL
        for (int m = 0; m < group; ++m)
          terms[m] = m == 0 || k + m < end ? results[rows.slots[k + m] * components + c] : 0;
        TROWEL_UNROLL
        for (int m = 0; m < group; ++m) sum += terms[m];
      }
      total = sum;
    }
  }
};

void gather_vector(Queue const& queue, Rows const& rows, Unknowns unknowns, double const* results,
                   double* vector) {
  if (unknowns.components == 1) {
    launch(queue, rows.count, GatherVectorKernel<true>{rows, unknowns, results, vector});
  } else {
    launch(queue, rows.count, GatherVectorKernel<false>{rows, unknowns, results, vector});
  }
}

struct SumCellsKernel {
  static constexpr char const* label = "trowel::fem::sum_cells";
  Elements elements;
  unsigned char const* is_owned;  ///< null if all are
  double const* integrals;
  double* sums;

  KOKKOS_FUNCTION void operator()(std::int64_t k) const {
    int const first = static_cast<int>(k) * cells_per_sum;
    double sum = 0;
    for (int place = first; place < math::min(first + cells_per_sum, elements.count); ++place) {
      if (!is_owned || is_owned[elements[place]]) sum += integrals[place];
    }
    sums[k] = sum;
  }
};

void sum_cells(Queue const& queue, AssemblerState const& state, Run const& run, double const* results,
               double* sums) {
  int const first_cell = state.space.state().blocks[run.block].first_cell;
  auto const* const is_owned = state.owns_cell.extent(0) > 0 ? state.owns_cell.data() + first_cell : nullptr;
  launch(queue, ceil_div(run.elements.count, cells_per_sum),
         SumCellsKernel{run.elements, is_owned, results, sums});
}
}  // namespace trowel::fem::detail
