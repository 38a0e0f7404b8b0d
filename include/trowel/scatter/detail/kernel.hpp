// The kernel of a scatter: finds each worker's part of a batch.
#pragma once
#include <trowel/scatter/detail/share_order.hpp>
#include <trowel/scatter/detail/tile_order.hpp>

namespace trowel::detail::scatter {
/// A worker's part of one plane of a route.
template <Form Storage>
struct MoveTask {
  Pairs const& pairs;
  Route const& route;
  int plane;
  std::int64_t first;   ///< a GPU's tile, or the first row of a CPU's share
  std::int64_t second;  ///< the thread in the tile, or the end of the share

  template <class T, class Operation>
  KOKKOS_FORCEINLINE_FUNCTION void run(Operation const& operation) const {
    int const column = plane == 0 ? 0 : plane / route.block_planes,
              entry = plane - column * route.block_planes;
    ArrayLayout const &from = route.source, &to = route.destination;
    Plane<T, Operation> const typed{pairs,
                                    from.data + column * from.column_stride + entry * from.stride,
                                    to.data + column * to.column_stride + entry * to.stride,
                                    from.stride * route.block_planes,
                                    to.stride * route.block_planes,
                                    route.width,
                                    route.lead,
                                    operation};
    if constexpr (on_gpu) {
      move_tile<Storage>(typed, first, static_cast<int>(second));
    } else {
      move_share<Storage>(typed, first, second);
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
      while (Dispatch::takes_many_routes && index + 1 < batch.route_count &&
             tile >= batch.routes[index + 1].first_tile)
        ++index;
      Route const& route = batch.routes[index];
      tile -= route.first_tile;
      int const plane = tile < route.tiles_per_plane ? 0 : tile / route.tiles_per_plane;
      dispatch(batch.combine, MoveTask<Storage>{batch.pairs, route, plane,
                                                tile - plane * route.tiles_per_plane, worker % block_size});
    } else {
      std::int64_t const begin = worker * batch.rows_per_share,
                         end = math::min(begin + batch.rows_per_share, batch.pairs.rows);
      for (int index = 0; index < batch.route_count; ++index) {
        Route const& route = batch.routes[index];
        for (int plane = 0; plane < route.columns * route.block_planes; ++plane)
          dispatch(batch.combine, MoveTask<Storage>{batch.pairs, route, plane, begin, end});
      }
    }
  }
};

/// Each form has a kernel of its own, which keeps their registers few.
template <class Dispatch>
void launch_batch(Queue const& queue, Batch const& batch, Dispatch const& dispatch) {
  switch (batch.pairs.form) {
    case Form::adjacent:
      return launch(queue, batch.workers, ScatterKernel<Form::adjacent, Dispatch>{batch, dispatch});
    case Form::distinct:
      return launch(queue, batch.workers, ScatterKernel<Form::distinct, Dispatch>{batch, dispatch});
    case Form::runs:
      return launch(queue, batch.workers, ScatterKernel<Form::runs, Dispatch>{batch, dispatch});
    case Form::sorted:
      return launch(queue, batch.workers, ScatterKernel<Form::sorted, Dispatch>{batch, dispatch});
    case Form::grouped:
    case Form::partial:
      return launch(queue, batch.workers, ScatterKernel<Form::grouped, Dispatch>{batch, dispatch});
  }
}

/// A caller's type and functor. Batches that insert are the plan's own copies.
template <class T, class Operation>
struct CustomDispatch {
  static constexpr bool takes_many_routes = false;
  Operation operation;

  template <class Task>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Combine combine, Task const& task) const {
    if (combine == Combine::insert) return task.template run<T>(Insert{});
    task.template run<T>(operation);
  }
};

void launch_built_in(Queue const& queue, Batch const& batch);

/// How a call combines values, and the kernel that does it.
struct Method {
  Combine combine;
  BatchLauncher launcher = launch_built_in;
};

/// A call with one source, one destination, and a `Combine` or a functor.
struct SingleCall {
  Transfer transfer;
  Method method;

  TransferList arrays() const { return {&transfer, 1}; }
};

template <class Source, class Destination, class Operation>
SingleCall single_call(Source const& source, Destination const& destination, Operation const& combine) {
  if constexpr (std::is_same_v<Operation, Combine>) {
    return {Transfer(source, destination), {combine}};
  } else {
    using Value = typename Destination::non_const_value_type;
    static_assert(alignof(Value) <= workspace_alignment, "trowel: the value type's alignment is too large");
    CustomDispatch<Value, Operation> const dispatch{combine};
    auto const launcher = [dispatch](Queue const& queue, Batch const& batch) {
      launch_batch(queue, batch, dispatch);
    };
    return {Transfer(array_pair({ScalarKind::other, sizeof(Value)}, source, destination)),
            {Combine::add, launcher}};
  }
}
}  // namespace trowel::detail::scatter
