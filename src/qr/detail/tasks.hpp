// The units of work that the engine plans and the device runs, each by one team. Matrices are stored by
// columns, `stride` apart. A `...s_at` is where a list starts in the `indices` that are sent with the tasks.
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
  std::int64_t stride;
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
  std::int64_t stride;
  std::int64_t rows_at;     ///< where each row goes
  std::int64_t columns_at;  ///< pairs of a column's length and where it goes
  int count;
};

/// One slab of the Householder factorization of a panel. A column whose norm is too small takes no row.
struct PanelTask {
  double* panel;  ///< at the first row that no earlier column took
  std::int64_t stride;
  double* taus;
  unsigned* masks;     ///< [0] ends as the set of columns that took a row; [s] holds that set after step s
  double* sums;        ///< where the slabs exchange their dot products
  double* triangle;    ///< gets Tᵀ of the block reflector I - V T Vᵀ; null if no columns follow
  double* reflectors;  ///< gets Vᵀ
  double tolerance;
  int height, width;
  int pivots;  ///< the columns that `tolerance` applies to
  int slab, slabs;
  int result;              ///< its place in Round::live_columns
  int stair[panel_width];  ///< the row where each column's entries end
};

/// Applies a panel's reflectors to some of the columns that follow it.
struct UpdateTask {
  double* target;
  std::int64_t stride;
  double const *panel, *triangle, *reflectors;
  unsigned const* live;
  double* products;  ///< room for two matrices of `panel_width` by `width`
  int height, width;
};

/// Packs columns of a factorized front. Each part is skipped if its pointer is null.
struct PackTask {
  double const* source;
  std::int64_t stride;
  double const* taus;
  double *r, *householder, *block;
  std::int64_t taken_at, stair_at;  ///< as in FactoredFront
  int rank, count;
};

/// One batch, as tasks. The lists run in this order.
struct Round {
  std::vector<int> indices;
  std::vector<ClearTask> clears;
  std::vector<RowsTask> rows;
  std::vector<PushTask> pushes;
  std::vector<PanelTask> whole_panels, panel_slabs;
  std::vector<UpdateTask> small_updates, large_updates;
  std::vector<unsigned> live_columns;  ///< the result of each panel

  void clear() {
    auto const clear_all = [](auto&... lists) { (lists.clear(), ...); };
    clear_all(indices, clears, rows, pushes, whole_panels, panel_slabs, small_updates, large_updates,
              live_columns);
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
