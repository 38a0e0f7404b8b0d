// The scatter kernel for the built-in scalars. It picks type and operation at run time, so that arrays of
// different types share a launch.
#include <scatter/one_core.hpp>
#include <scatter/operations.hpp>

#include <cstdint>

namespace trowel::detail::scatter {
struct BuiltInDispatch {
  static constexpr bool takes_many_routes = true;

  template <class T, class Task>
  KOKKOS_FORCEINLINE_FUNCTION static void run(Combine combine, Task const& task) {
    switch (combine) {
      case Combine::insert:
        return task.template run<T>(Insert{});
      case Combine::add:
        return task.template run<T>(Add{});
      case Combine::max:
        return task.template run<T>(Max{});
      case Combine::min:
        return task.template run<T>(Min{});
    }
  }

  template <class Task>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Combine combine, Task const& task) const {
    switch (task.route.kind) {
      case ScalarKind::int32:
        return run<std::int32_t>(combine, task);
      case ScalarKind::int64:
        return run<std::int64_t>(combine, task);
      case ScalarKind::float32:
        return run<float>(combine, task);
      case ScalarKind::byte:
        return task.template run<unsigned char>(Insert{});
      default:
        return run<double>(combine, task);
    }
  }
};

struct alignas(16) TwoDoubles {
  double first, second;

  KOKKOS_FORCEINLINE_FUNCTION TwoDoubles operator+(TwoDoubles const& other) const {
    return {first + other.first, second + other.second};
  }
};

template <class T>
struct AddDispatch {
  static constexpr bool takes_many_routes = false;

  template <class Task>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Combine /*combine*/, Task const& task) const {
    task.template run<T>(Add{});
  }
};

namespace {
[[maybe_unused]] bool is_made_of_two_doubles(Route const& route) {
  auto const is_aligned = [&](ArrayLayout const& array) {
    return (reinterpret_cast<std::intptr_t>(array.data) | array.stride |
            (route.columns > 1 ? array.column_stride : 0)) %
               sizeof(TwoDoubles) ==
           0;
  };
  return route.width % 2 == 0 && is_aligned(route.source) && is_aligned(route.destination);
}
}  // namespace

void launch_built_in(Queue const& queue, Batch const& batch) {
  // On a GPU the sorted form waits for chains of loads. Its usual call therefore has kernels of its own, with
  // fewer registers and, where they fit, loads of 16 bytes.
  if constexpr (on_gpu) {
    if (batch.pairs.form == Form::sorted && batch.combine == Combine::add && batch.route_count == 1 &&
        batch.routes[0].kind == ScalarKind::float64) {
      if (!is_made_of_two_doubles(batch.routes[0]))
        return launch(queue, batch.workers, ScatterKernel<Form::sorted, AddDispatch<double>>{batch, {}});
      ScatterKernel<Form::sorted, AddDispatch<TwoDoubles>> kernel{batch, {}};
      Route& route = kernel.batch.routes[0];
      route.width /= 2;
      route.tiles_per_plane = ceil_div(route.tiles_per_plane, 2);
      return launch(queue,
                    std::int64_t{route.columns} * route.block_planes * route.tiles_per_plane * block_size,
                    kernel);
    }
  }
  if (!launch_on_one_core<BuiltInDispatch>(queue, batch)) launch_batch(queue, batch, BuiltInDispatch{});
}
}  // namespace trowel::detail::scatter
