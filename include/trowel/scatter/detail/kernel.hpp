// The kernel of a scatter: finds each worker's part of a batch.
#pragma once
#include <trowel/scatter/detail/mover.hpp>

namespace trowel::detail::scatter {
/// A worker's part of one plane of a route.
template <Form Storage>
struct MoveTask {
  Pairs const& pairs;
  Route const& route;
  int plane;
  std::int64_t part;    ///< a GPU's tile, or a CPU's share
  std::int64_t within;  ///< the thread in the tile, or the number of shares

  template <class T, class Operation>
  KOKKOS_FORCEINLINE_FUNCTION void run(Operation const& operation) const {
    int const column = plane == 0 ? 0 : plane / route.block_planes,
              entry = plane - column * route.block_planes;
    ArrayLayout const &from = route.source, &to = route.destination;
    Mover<T, Operation> const mover{pairs,
                                    from.data + column * from.column_stride + entry * from.stride,
                                    to.data + column * to.column_stride + entry * to.stride,
                                    from.stride * route.block_planes,
                                    to.stride * route.block_planes,
                                    route.width,
                                    operation};
    if constexpr (on_gpu) {
      mover.template move_tile<Storage>(part, static_cast<int>(within));
    } else {
      mover.template move_share<Storage>(part, within);
    }
  }
};

/// `Dispatch` runs a task with the scalar type and the operation that it stands for.
template <Form Storage, class Dispatch>
struct ScatterKernel {
  static constexpr char const* label = "trowel::scatter::move";
  Batch batch;
  Dispatch dispatch;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t worker) const {
    if constexpr (on_gpu) {
      int tile = static_cast<int>(worker / block_size), index = 0;
      while (index + 1 < batch.route_count && tile >= batch.routes[index + 1].first_tile) ++index;
      Route const& route = batch.routes[index];
      tile -= route.first_tile;
      int const plane = tile < route.tiles_per_plane ? 0 : tile / route.tiles_per_plane;
      dispatch(batch.combine, MoveTask<Storage>{batch.pairs, route, plane,
                                                tile - plane * route.tiles_per_plane, worker % block_size});
    } else {
      for (int index = 0; index < batch.route_count; ++index) {
        Route const& route = batch.routes[index];
        for (int plane = 0; plane < route.columns * route.block_planes; ++plane)
          dispatch(batch.combine, MoveTask<Storage>{batch.pairs, route, plane, worker, batch.workers});
      }
    }
  }
};

/// Each form has a kernel of its own, which keeps their registers few.
template <class Dispatch>
void launch_batch(Queue const& queue, Batch const& batch, Dispatch const& dispatch) {
  if (batch.pairs.form == Form::adjacent) {
    launch(queue, batch.workers, ScatterKernel<Form::adjacent, Dispatch>{batch, dispatch});
  } else if (batch.pairs.form == Form::distinct) {
    launch(queue, batch.workers, ScatterKernel<Form::distinct, Dispatch>{batch, dispatch});
  } else if (batch.pairs.form == Form::sorted) {
    launch(queue, batch.workers, ScatterKernel<Form::sorted, Dispatch>{batch, dispatch});
  } else {
    launch(queue, batch.workers, ScatterKernel<Form::grouped, Dispatch>{batch, dispatch});
  }
}

/// A caller's type and functor. Batches that insert are the plan's own copies.
template <class T, class Operation>
struct CustomDispatch {
  Operation operation;

  template <class Task>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Combine combine, Task const& task) const {
    if (combine == Combine::insert) return task.template run<T>(Insert{});
    task.template run<T>(operation);
  }
};

template <class T, class Operation>
BatchLauncher custom_launcher(Operation const& operation) {
  return [&operation](Queue const& queue, Batch const& batch) {
    launch_batch(queue, batch, CustomDispatch<T, Operation>{operation});
  };
}
}  // namespace trowel::detail::scatter
