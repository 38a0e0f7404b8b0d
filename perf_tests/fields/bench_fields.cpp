// One long array. The eleven-variable cases, which have material fields, are with the materials' benchmarks.
#include <harness/harness.hpp>
#include <trowel/fields.hpp>

namespace trowel::bench {
namespace {
/// Bytes: 4 per value. The time should not depend on the value.
template <int Value>
Job fill_integers(Queue const& queue, std::int64_t size) {
  auto const values = allocate<int>(queue, "trowel::bench::values", size);
  fill(queue, {{values, 7}});
  auto const call = [=] { fill(queue, {{values, Value}}); };
  call();
  constexpr std::int64_t sample = 10'000;
  for (std::int64_t first : {std::int64_t{0}, size / 2, size - sample}) {
    require_error_within(
        to_host(queue, Span<int>(values.data() + first, sample)) != std::vector(sample, Value), 0);
  }
  return {call, 4.0 * size};
}

Registration const fields_benchmarks([] {
  add("fields/fill_zero/trowel", 1 << 28, fill_integers<0>);
  add("fields/fill_minus_one/trowel", 1 << 28, fill_integers<-1>);
});
}  // namespace
}  // namespace trowel::bench
