// Elements of few nodes, where sum factorisation gains nothing: restriction, basis, point function and back
// in one kernel. A team keeps the nodal values and the results of its cells in a tile, and goes through their
// points one by one. Only the dimension and the components are constants, so one instance serves all types.
#pragma once
#include <trowel/fem/detail/dense_tile.hpp>

namespace trowel::fem::detail {
template <Mode M, class Function, int Dim, int Components>
struct DenseKernel {
  static constexpr char const* label = "trowel::fem::dense_cells";
  Function function;
  Batch batch;
  DenseShape shape;

  static constexpr int slots = 1 + Dim, trial_slots = M == Mode::linear ? slots : 1;
  static constexpr int widest = max_dense_functions * Components;
  static constexpr int largest_tile =
      max_dense_vertices * Dim + (M == Mode::linear ? widest + 2 : 3) * widest;

  using CellPoint = Point<ScalarFor<M, slots>, Dim, Components>;

  /// What multiplies each slot of each component of a test function, for each slot of the trial component.
  using Factors = Pack[Components][slots * trial_slots];

  /// One point of a pack of cells.
  struct Site {
    TeamElements const& elements;
    int pack, point, trial;
    double weight;
    PackJets<Dim, Dim> x;
    PackJets<Components, Dim> u, direction;

    KOKKOS_FORCEINLINE_FUNCTION Site(TeamElements const& of_team, int in_team)
        : elements(of_team), pack(in_team) {}
  };

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Pack stack[on_gpu ? 1 : largest_tile];
    Pack* const tiles =
        on_gpu ? trowel::detail::team_scratch<Pack>(team, sizeof(Pack) * shape.cells * shape.stride) : stack;
    int const first = team.league_rank() * shape.cells,
              count = math::min(shape.cells, batch.elements.count - first);
    TeamElements const elements(batch.elements, first);
    load(team, tiles, elements);
    if constexpr (on_gpu) team.team_barrier();

    for_pairs(team, shape.trials * shape.shares, on_gpu ? count : 1, [&](int item, int pack) {
      Site site(elements, pack);
      site.trial = item % Components;
      add_points(tiles + pack * shape.stride, site, item / Components);
    });
    if constexpr (on_gpu) team.team_barrier();

    double* const results = batch.results + first * shape.result_count;
    for_pairs(team, count, shape.result_count, [&](int cell, int k) {
      results[cell * shape.result_count + k] = shape.at(tiles, cell, shape.results + k);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void load(Team const& team, Pack* tiles, TeamElements const& elements) const {
    int const cells = on_gpu ? shape.cells : pack_size;
    for_pairs(team, cells, batch.geometry.basis.functions, [&](int cell, int v) {
      double const* const x =
          batch.geometry.values.owned + std::int64_t{Dim} * batch.geometry.node(elements[cell], v);
      TROWEL_UNROLL
      for (int d = 0; d < Dim; ++d) shape.at(tiles, cell, v * Dim + d) = x[d];
    });
    for_pairs(team, cells, batch.u.basis.functions, [&](int cell, int i) {
      int const node = batch.u.node(elements[cell], i);
      TROWEL_UNROLL
      for (int c = 0; c < Components; ++c) {
        int const unknown = Components == 1 ? node : batch.u.unknowns(node, c);
        shape.at(tiles, cell, shape.u + i * Components + c) = batch.u.values[unknown];
        if (M == Mode::value || !batch.has_direction) continue;
        shape.at(tiles, cell, shape.direction + i * Components + c) =
            batch.is_zero && batch.is_zero[unknown] ? 0 : batch.direction[unknown];
      }
    });
    for_pairs(team, shape.result_count, on_gpu ? cells : 1,
              [&](int k, int pack) { set_zero(tiles[pack * shape.stride + shape.results + k]); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_points(Pack* tile, Site& site, [[maybe_unused]] int share) const {
    BasisTables const basis = batch.u.basis;
    site.direction.clear();
    for (int point = 0; point < basis.points; ++point) {
      site.point = point;
      site.weight = batch.weights[point];
      site.x.interpolate(batch.geometry.basis, point, tile);
      site.u.interpolate(basis, point, tile + shape.u);
      if (M == Mode::directional && batch.has_direction)
        site.direction.interpolate(basis, point, tile + shape.direction);

      if constexpr (M == Mode::functional) {
        // A visitor has effects, so it neither runs in vector lanes nor on the repeated cells of a last pack.
        for (int lane = 0; lane < pack_size && site.elements.holds(site.pack + lane); ++lane) {
          CellPoint p;
          set_point(p, site, lane);
          tile[shape.results].lanes[lane] += weighted_value(function, p);
        }
      } else {
        Factors factors;
        TROWEL_EIGHT_LANES
        for (int lane = 0; lane < pack_size; ++lane) evaluate(site, lane, factors);
        if constexpr (M == Mode::linear) {
          for (int i = share; i < basis.functions; i += shape.shares)
            add_rows(factors, basis, point, i, site.trial, tile);
        } else {
          add_terms(factors, basis, point, tile + shape.results);
        }
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void set_point(CellPoint& p, Site const& site, int lane) const {
    set_place(p, batch, site.elements.place(site.pack + lane), site.elements[site.pack + lane], site.point);
    Tensor<double, Dim> tangents;
    TROWEL_UNROLL
    for (int d = 0; d < Dim; ++d) {
      p.x[d] = site.x.packs[d][0].lanes[lane];
      TROWEL_UNROLL
      for (int a = 0; a < Dim; ++a) tangents[a][d] = site.x.packs[d][1 + a].lanes[lane];
    }
    set_geometry(p, tangents, site.weight);
    TROWEL_UNROLL
    for (int c = 0; c < Components; ++c)
      set_unknown<M>(p, c, site.u.at(c, lane), site.direction.at(c, lane),
                     Components == 1 || c == site.trial);
  }

  TROWEL_INLINE_CALLEES KOKKOS_FORCEINLINE_FUNCTION void evaluate(Site const& site, int lane,
                                                                  Factors& factors) const {
    CellPoint p;
    set_point(p, site, lane);
    auto const terms = function(static_cast<CellPoint const&>(p));
    TROWEL_UNROLL
    for (int c = 0; c < Components; ++c) {
      auto const pulled = pull_back(p, terms, c);
      TROWEL_UNROLL
      for (int k = 0; k < slots * trial_slots; ++k)
        factors[c][k].lanes[lane] = wanted(pulled[k / trial_slots], k % trial_slots);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void add_terms(Factors const& factors, BasisTables const& basis,
                                                    int point, Pack* results) {
    for (int i = 0; i < basis.functions; ++i) {
      Slots const test = basis.at(point, i);
      TROWEL_UNROLL
      for (int c = 0; c < Components; ++c) add_products<slots>(results[i * Components + c], test, factors[c]);
    }
  }

  /// Adds the columns of the `trial` component in the rows of test function `i`: to the element matrix, to
  /// its diagonal, or times the direction to the transposed product.
  KOKKOS_FORCEINLINE_FUNCTION void add_rows(Factors const& factors, BasisTables const& basis, int point,
                                            int i, int trial, Pack* tile) const {
    bool const is_diagonal = batch.integrand == Integrand::diagonal;
    int const row_stride = batch.integrand == Integrand::matrix ? basis.functions * Components : 0;
    Slots const test = basis.at(point, i);
    Pack along[Components][slots];
    TROWEL_UNROLL
    for (int k = 0; k < Components * slots; ++k) {
      int const c = k / slots, b = k % slots;
      set_zero(along[c][b]);
      TROWEL_UNROLL
      for (int a = 0; a < slots; ++a) add_scaled(along[c][b], test.values[a], factors[c][a * slots + b]);
      if (batch.has_direction) multiply(along[c][b], tile[shape.direction + i * Components + c]);
    }
    Pack* const rows = tile + shape.results + i * Components * row_stride + trial;
    for (int j = is_diagonal ? i : 0; j < (is_diagonal ? i + 1 : basis.functions); ++j) {
      Slots const column = basis.at(point, j);
      TROWEL_UNROLL
      for (int c = 0; c < Components; ++c) {
        if (Components == 1 || !is_diagonal || c == trial)
          add_products<slots>(rows[c * row_stride + j * Components], column, along[c]);
      }
    }
  }
};

template <Mode M, class Function, int Dim, int Components>
void launch_dense(Queue const& queue, void const* function, Batch const& batch) {
  DenseShape const shape(batch);
  launch_teams<DenseShape::most_threads>(
      queue, shape.teams(batch.elements.count),
      DenseKernel<M, Function, Dim, Components>{*static_cast<Function const*>(function), batch, shape});
}
}  // namespace trowel::fem::detail
