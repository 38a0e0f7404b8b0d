// The cost of a launch, and what the launcher's block size gains over a plain RangePolicy.
#include <harness/harness.hpp>
#include <trowel/core/detail/launch.hpp>

namespace trowel::bench {
struct CopyKernel {
  static constexpr char const* label = "trowel::bench::copy";
  Span<double const> source;
  Span<double> destination;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { destination(i) = source(i); }
};

namespace {
/// Bytes: 16 per value.
template <bool ByLauncher>
Job copy_values(Queue const& queue, std::int64_t size) {
  auto const source = allocate<double>(queue, "trowel::bench::source", size);
  CopyKernel const kernel{source, allocate<double>(queue, "trowel::bench::destination", size)};
  timing::randomize(queue, source.data(), size, 1);
  auto const call = [=] {
    if constexpr (ByLauncher) {
      detail::launch(queue, size, kernel);
    } else {
      Kokkos::parallel_for(CopyKernel::label, Kokkos::RangePolicy<>(queue.space(), 0, size), kernel);
    }
  };
  call();
  require_error_within(reference::relative_error(to_host(queue, kernel.destination), to_host(queue, source)),
                       0);
  return {call, 16.0 * size};
}

Registration const core_benchmarks([] {
  for (std::int64_t size : {1, 1 << 26}) {
    add("core/launch/trowel", size, copy_values<true>);
    add("core/launch/range_policy", size, copy_values<false>);
  }
});
}  // namespace
}  // namespace trowel::bench
