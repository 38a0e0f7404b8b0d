// The point function of any element, between the compiled kernels that interpolate and integrate. Only these
// small kernels are compiled with it.
#pragma once
#include <trowel/fem/detail/evaluate.hpp>

namespace trowel::fem::detail {
/// One point of a batch, and its values in the records.
struct RecordPoint {
  Records const& records;
  int place, point;

  KOKKOS_FORCEINLINE_FUNCTION RecordPoint(Records const& all, int index)
      : records(all),
        place(index / pack_size / all.points * pack_size + index % pack_size),
        point(index / pack_size % all.points) {}

  KOKKOS_FORCEINLINE_FUNCTION double& operator[](int plane) const { return records.at(place, plane, point); }

  template <int Dim>
  KOKKOS_FORCEINLINE_FUNCTION Jet<double, Dim> jet(int field, int c) const {
    Jet<double, Dim> found;
    found.value = (*this)[field + c * (1 + Dim)];
    for (int a = 0; a < Dim; ++a) found.slope[a] = (*this)[field + c * (1 + Dim) + 1 + a];
    return found;
  }

  template <int Dim, int Axes>
  KOKKOS_FORCEINLINE_FUNCTION Vector<Vector<double, Dim>, Axes> tangents(Vector<double, Dim>& x) const {
    Vector<Vector<double, Dim>, Axes> rows;
    for (int d = 0; d < Dim; ++d) {
      Jet<double, Axes> const coordinate = jet<Axes>(records.geometry, d);
      x[d] = coordinate.value;
      for (int a = 0; a < Axes; ++a) rows[a][d] = coordinate.slope[a];
    }
    return rows;
  }

  /// Stores the factor of the test slot `row`. In the linear mode that is a row of a square matrix, which
  /// each trial component fills a part of.
  template <Mode M, int SlotCount, int Components, class T>
  KOKKOS_FORCEINLINE_FUNCTION void store(int row, int trial, T const& factor) const {
    constexpr bool is_linear = M == Mode::linear;
    int const first = records.terms + (is_linear ? (row * Components + trial) * SlotCount : row);
    for (int b = 0; b < (is_linear ? SlotCount : 1); ++b) (*this)[first + b] = wanted(factor, b);
  }
};

template <Mode M, class Function, int Dim, int Components>
struct CellPointKernel {
  static constexpr char const* label = "trowel::fem::cell_points";
  Function function;
  Batch batch;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    Records const& records = batch.records;
    RecordPoint const here(records, static_cast<int>(index));
    if (here.place >= batch.elements.count) return;
    Point<ScalarFor<M, 1 + Dim>, Dim, Components> p;
    set_place(p, batch, here.place, batch.elements[here.place], here.point);
    set_geometry(p, here.tangents<Dim, Dim>(p.x), batch.weights[here.point]);
    for (int trial = 0; trial < (M == Mode::linear ? Components : 1); ++trial) {
      for (int c = 0; c < Components; ++c) {
        Jet<double, Dim> direction{};
        if (M == Mode::directional && batch.has_direction) direction = here.jet<Dim>(records.direction, c);
        set_unknown<M>(p, c, here.jet<Dim>(records.u, c), direction, c == trial);
      }
      call(here, p, trial);
    }
  }

  template <class P>
  KOKKOS_FORCEINLINE_FUNCTION void call(RecordPoint const& here, P const& p,
                                        [[maybe_unused]] int trial) const {
    if constexpr (M == Mode::functional) {
      here[batch.records.terms] = weighted_value(function, p);
    } else {
      auto const terms = function(p);
      for (int c = 0; c < Components; ++c) {
        auto const factors = pull_back(p, terms, c);
        for (int a = 0; a <= Dim; ++a)
          here.store<M, 1 + Dim, Components>(c * (1 + Dim) + a, trial, factors[a]);
      }
    }
  }
};

/// A facet's terms have one slot, the value.
template <Mode M, class Function, int Dim, int Components>
struct FacetPointKernel {
  static constexpr char const* label = "trowel::fem::facet_points";
  Function function;
  Batch batch;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    using T = ScalarFor<M, 1>;
    Records const& records = batch.records;
    RecordPoint const here(records, static_cast<int>(index));
    if (here.place >= batch.elements.count) return;
    BoundaryPoint<T, Dim, Components> p;
    int const facet = batch.elements[here.place];
    set_place(p, batch, here.place, facet, here.point);
    p.cell = batch.cells[facet];
    p.side = batch.sides[facet];
    auto const tangents = here.tangents<Dim, Dim - 1>(p.x);
    if constexpr (Dim == 2) {
      p.normal = {{tangents[0][1], -tangents[0][0]}};
    } else {
      p.normal = cross(tangents[0], tangents[1]);
    }
    double const stretch = math::sqrt(dot(p.normal, p.normal));
    p.normal = p.normal / stretch;
    p.weight = batch.weights[here.point] * stretch;

    for (int trial = 0; trial < (M == Mode::linear ? Components : 1); ++trial) {
      for (int c = 0; c < Components; ++c) {
        T& u = component<Components>(p.u, c);
        u = here[records.u + c * Dim];
        if constexpr (M == Mode::linear) u.derivative(0) = c == trial ? 1 : 0;
        if constexpr (M == Mode::directional)
          u.derivative(0) = batch.has_direction ? here[records.direction + c * Dim] : 0;
      }
      auto const flux = function(static_cast<BoundaryPoint<T, Dim, Components> const&>(p));
      for (int c = 0; c < Components; ++c) {
        here.store<M, 1, Components>(c, trial, T(-p.weight * component<Components>(flux, c)));
      }
    }
  }
};

template <class Kernel>
void launch_points(Queue const& queue, void const* function, Batch const& batch) {
  launch(queue, std::int64_t{ceil_div(batch.elements.count, pack_size)} * pack_size * batch.records.points,
         Kernel{*static_cast<decltype(Kernel::function) const*>(function), batch});
}

template <class Function, int Dim, int Components>
void launch_facet_points(Queue const& queue, void const* function, Batch const& batch) {
  if (batch.mode == Mode::value) {
    launch_points<FacetPointKernel<Mode::value, Function, Dim, Components>>(queue, function, batch);
  } else if (batch.mode == Mode::directional) {
    launch_points<FacetPointKernel<Mode::directional, Function, Dim, Components>>(queue, function, batch);
  } else {
    launch_points<FacetPointKernel<Mode::linear, Function, Dim, Components>>(queue, function, batch);
  }
}
}  // namespace trowel::fem::detail
