// The scatter kernel for the built-in scalars. It picks type and operation at run time, so that arrays of
// different types share a launch.
#include <scatter/execute.hpp>
#include <scatter/operations.hpp>

namespace trowel::detail::scatter {
struct BuiltInDispatch {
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

void launch_built_in(Queue const& queue, Batch const& batch) {
  launch_batch(queue, batch, BuiltInDispatch{});
}
}  // namespace trowel::detail::scatter
