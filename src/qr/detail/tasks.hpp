// The units of work that the engine plans and the device runs, each by one team. Matrices are stored by
// columns, `stride` apart. A `..._at` is where a list starts in the `indices` that are sent with the tasks.
#pragma once
#include <qr/detail/shapes.hpp>

#include <vector>

namespace trowel::detail::qr {
/// Zeroes a rectangle.
struct ClearTask {
  double* target;
  std::int64_t stride;
  int height, width;
};

/// Copies rows of the sparse matrix into a front.
struct RowsTask {
  double* front;
  std::int64_t starts_at;       ///< where each column of the front starts, in units of `row_alignment`
  std::int64_t const* offsets;  ///< of the first row, into `columns` and `values`
  int const* columns;
  double const* values;
  std::int64_t rows_at;  ///< where each row goes
  int count;
};

/// Copies columns of a packed contribution block into the parent.
struct PushTask {
  double const* source;
  double* parent;
  std::int64_t rows_at;     ///< where each row goes
  std::int64_t columns_at;  ///< pairs of a column's length and its start in the parent, as in RowsTask
  int count;
};

/// The product of a run of reflections, as I + Z Vᵀ, in which a dependent column has zeros. Each column of Z
/// is the response to a unit of the dot product with that column of V.
struct Reflections {
  double* reflectors;  ///< V, by rows
  double* responses;   ///< Z, by columns
  int row_stride, stride;

  Reflections from(int row, int column) const {
    return {reflectors + std::int64_t{row} * row_stride + column,
            responses + std::int64_t{column} * stride + row, row_stride, stride};
  }
};

/// One slab of the Householder factorization of a panel. A column whose norm is too small takes no row.
struct PanelTask {
  double* panel;  ///< at an aligned row
  std::int64_t stride;
  double* taus;
  unsigned* live;  ///< gets the set of columns that took a row
  double* mail;    ///< where the slabs exchange their dot products; zero before the front's first panel
  double* notes;   ///< where this slab keeps its state between launches
  Reflections result;
  double tolerance;
  int first_free_row;      ///< the first that no earlier column took
  int first_row, end_row;  ///< of this slab
  int first_column, width;
  int pivots;    ///< the columns that `tolerance` applies to
  bool is_last;  ///< whether no columns follow, so that `result` is mere workspace
  int slab, slabs;
  int report;              ///< its place in Round::live_columns
  int stair[panel_width];  ///< the row where each column's entries end
};

/// C += Z (Vᵀ C) for a tile C of the columns that follow. Where that is cut into several `parts` of rows, a
/// first launch leaves each part's share of Vᵀ C in `products`.
struct UpdateTask {
  double* target;
  std::int64_t stride;
  Reflections reflections;
  unsigned const* live;
  double* products;
  int height, width;
  int part, parts;
};

/// Packs columns of a factorized front, as FactoredFront has them. A part is skipped if its pointer is null.
struct PackTask {
  double const* source;
  std::int64_t stride;
  double const* taus;
  double *factor, *factor_taus, *block;
  std::int64_t taken_at, stair_at;
  int rank, count;
};

/// One batch, as tasks. The lists run in this order.
struct Round {
  std::vector<int> indices;
  std::vector<ClearTask> clears;
  std::vector<RowsTask> rows;
  std::vector<PushTask> pushes;
  std::vector<PanelTask> panel_slabs, whole_panels;
  std::vector<UpdateTask> split_updates, whole_updates;  ///< with a panel's reflections
  std::vector<UpdateTask> group_updates;                 ///< with a group's, by the BLAS
  std::vector<unsigned> live_columns;                    ///< the result of each panel

  void clear() {
    auto const clear_all = [](auto&... lists) { (lists.clear(), ...); };
    clear_all(indices, clears, rows, pushes, panel_slabs, whole_panels, split_updates, whole_updates,
              group_updates, live_columns);
  }
};

struct Shipment {
  std::vector<int> indices;
  std::vector<PackTask> on_device, to_host;

  void clear() {
    indices.clear();
    on_device.clear();
    to_host.clear();
  }
};
}  // namespace trowel::detail::qr
