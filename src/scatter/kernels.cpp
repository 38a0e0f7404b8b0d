// The scatter kernel for the built-in scalars. It picks type and operation at run time, so that arrays of
// different types share a launch.
#include <scatter/operations.hpp>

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
      default:
        return run<double>(combine, task);
    }
  }
};

/// The usual call, one array of doubles, with all choices made: a GPU then holds more threads at once.
template <class Operation>
struct DoubleDispatch {
  static constexpr bool takes_many_routes = false;

  template <class Task>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Combine /*combine*/, Task const& task) const {
    task.template run<double>(Operation{});
  }
};

void launch_built_in(Queue const& queue, Batch const& batch) {
  if constexpr (on_gpu) {
    if (batch.route_count == 1 && batch.routes[0].kind == ScalarKind::float64 && !getenv("SC_GENERIC")) {
      if (batch.combine == Combine::insert) return launch_batch(queue, batch, DoubleDispatch<Insert>{});
      if (batch.combine == Combine::add) return launch_batch(queue, batch, DoubleDispatch<Add>{});
    }
  }
  launch_batch(queue, batch, BuiltInDispatch{});
}
}  // namespace trowel::detail::scatter
