#include <reference/scatter.hpp>
#include <scatter/workloads.hpp>

#include <numeric>

namespace trowel::bench {
/// The check follows every this-many-th target, which keeps it short.
constexpr int scatter_sample_step = 61;

struct HasSampledTarget {
  int const* to;

  KOKKOS_FUNCTION bool operator()(std::int64_t i) const { return to[i] % scatter_sample_step == 0; }
};

struct SampledTarget {
  int const *to, *pairs;

  KOKKOS_FUNCTION int operator()(std::int64_t i) const { return to[pairs[i]] / scatter_sample_step; }
};

struct SampledSource {
  double const* x;
  int const *from, *pairs;

  KOKKOS_FUNCTION double operator()(std::int64_t i) const { return x[from[pairs[i]]]; }
};

struct SampledValue {
  double const* y;

  KOKKOS_FUNCTION double operator()(std::int64_t i) const { return y[i * scatter_sample_step]; }
};

ScatterArrays::ScatterArrays(Queue const& queue, ScatterWorkload const& workload)
    : x(allocate<double>(queue, "trowel::bench::x", workload.from_set.extent())),
      y(allocate<double>(queue, "trowel::bench::y", workload.to_set.extent())) {
  timing::randomize(queue, x.data(), x.size(), 1);
  timing::randomize(queue, y.data(), y.size(), 2);
}

void ScatterArrays::check(Queue const& queue, ScatterWorkload const& workload,
                          std::function<void()> const& call) const {
  char const* const label = "trowel::bench::sample";
  auto const pairs = detail::select(queue, label, workload.to.size(), HasSampledTarget{workload.to.data()});
  auto const targets = to_host(queue, detail::tabulate<int>(queue, label, pairs.size(),
                                                            SampledTarget{workload.to.data(), pairs.data()}));
  auto const values =
      to_host(queue, detail::tabulate<double>(queue, label, pairs.size(),
                                              SampledSource{x.data(), workload.from.data(), pairs.data()}));
  auto const sample = [&] {
    return to_host(queue,
                   detail::tabulate<double>(queue, label, detail::ceil_div(y.size(), scatter_sample_step),
                                            SampledValue{y.data()}));
  };
  std::vector<int> in_order(pairs.size());
  std::iota(in_order.begin(), in_order.end(), 0);
  auto const expected = reference::scatter(
      in_order, targets, values, sample(),
      [&](double old, double value) { return workload.combine == Combine::add ? old + value : value; });
  call();
  require_error_within(reference::relative_error(sample(), expected), 1e-13);
}

namespace {
/// Bytes: each value read and written once.
ScatterWorkload contiguous_pairs(Queue const& queue, std::int64_t size) {
  auto const all = detail::tabulate<int>(queue, "trowel::bench::all", size, StridedIndex{1});
  return {IndexSet(size), IndexSet(size), all, all, Combine::insert, 16.0 * size};
}

/// Bytes: two indices and a source value for each pair, and the destination read and written.
ScatterWorkload random_pairs(Queue const& queue, std::int64_t size) {
  auto const from = detail::tabulate<int>(queue, "trowel::bench::from", size, RandomIndex{1, size});
  auto const to = detail::tabulate<int>(queue, "trowel::bench::to", size, RandomIndex{2, size});
  return {IndexSet(size, from), IndexSet(size, to), from, to, Combine::add, 32.0 * size};
}

Job scatter_job(Queue const& queue, ScatterWorkload const& workload, ScatterArrays const& arrays,
                std::function<void()> const& call) {
  arrays.check(queue, workload, call);
  return {call, workload.bytes, static_cast<double>(workload.from.size())};
}

Job scatter_by_plan(Queue const& queue, ScatterWorkload const& workload) {
  ScatterArrays const arrays(queue, workload);
  auto const plan = std::make_shared<ScatterPlan>(queue, workload.from_set, workload.to_set);
  Job job = scatter_job(queue, workload, arrays, [=, combine = workload.combine] {
    plan->forward(queue, arrays.x, arrays.y, combine);
  });
  job.counters["index_bytes_per_pair"] = static_cast<double>(plan->index_bytes()) / job.items;
  return job;
}

Job scatter_by_atomics(Queue const& queue, ScatterWorkload const& workload) {
  ScatterArrays const arrays(queue, workload);
  return scatter_job(queue, workload, arrays, [=] {
    detail::launch(queue, workload.from.size(),
                   AtomicScatterKernel{workload.from.data(), workload.to.data(), arrays.x.data(),
                                       arrays.y.data(), workload.combine == Combine::add});
  });
}

Job build_random_plan(Queue const& queue, std::int64_t size) {
  ScatterWorkload const workload = random_pairs(queue, size);
  scatter_by_plan(queue, workload);
  return {[=] { ScatterPlan(queue, workload.from_set, workload.to_set); }, 0, static_cast<double>(size)};
}

void add_scatter_case(std::string const& name, std::int64_t size,
                      ScatterWorkload (*make)(Queue const&, std::int64_t)) {
  add(name + "/trowel", size,
      [=](Queue const& queue, std::int64_t n) { return scatter_by_plan(queue, make(queue, n)); });
  add(name + "/atomic", size,
      [=](Queue const& queue, std::int64_t n) { return scatter_by_atomics(queue, make(queue, n)); });
}

Registration const scatter_benchmarks([] {
  std::int64_t const pairs = detail::on_gpu ? 1 << 26 : 1 << 24;
  add_scatter_case("scatter/contiguous", 1 << 27, contiguous_pairs);
  add_scatter_case("scatter/random_add", pairs, random_pairs);
  add("scatter/random_build/trowel", pairs, build_random_plan);
});
}  // namespace
}  // namespace trowel::bench
