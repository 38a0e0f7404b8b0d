#include <scatter/petsc_peer.hpp>
#include <scatter/workloads.hpp>

namespace trowel::bench {
/// One atomic for each pair, in the given order. An insert is a plain store.
template <class T>
struct AtomicScatterKernel {
  static constexpr char const* label = "trowel::bench::atomic_scatter";
  WorkloadSide from, to;
  T const* x;
  T* y;
  bool adds;

  KOKKOS_FUNCTION void operator()(std::int64_t pair) const {
    auto const i = static_cast<int>(pair);
    if (adds) {
      Kokkos::atomic_add(y + to(i), x[from(i)]);
    } else {
      y[to(i)] = x[from(i)];
    }
  }
};

namespace {
ScatterPlan plan_of(Queue const& queue, ScatterWorkload const& workload) {
  return {queue, workload.from.set(workload.pairs), workload.to.set(workload.pairs)};
}

template <class T>
Job scatter_by_plan(Queue const& queue, ScatterWorkload const& workload) {
  ScatterArrays<T> const arrays(queue, workload);
  auto const plan = std::make_shared<ScatterPlan>(plan_of(queue, workload));
  Job job = arrays.checked_job(queue, workload, [=, combine = workload.combine] {
    plan->forward(queue, arrays.x, arrays.y, combine);
  });
  job.counters["index_bytes_per_pair"] = static_cast<double>(plan->index_bytes()) / workload.pairs;
  return job;
}

template <class T>
Job scatter_by_atomics(Queue const& queue, ScatterWorkload const& workload) {
  ScatterArrays<T> const arrays(queue, workload);
  return arrays.checked_job(queue, workload, [=] {
    detail::launch(queue, workload.pairs,
                   AtomicScatterKernel<T>{workload.from, workload.to, arrays.x.data(), arrays.y.data(),
                                          workload.combine == Combine::add});
  });
}

#ifdef TROWEL_HAS_PETSC
Job scatter_by_petsc(Queue const& queue, ScatterWorkload const& workload) {
  ScatterArrays<double> const arrays(queue, workload);
  auto const side = [&](WorkloadSide const& own) {
    return PetscSide{own.extent, workload.pairs >> own.block_bits, own.list.data(), own.step,
                     1 << own.block_bits};
  };
  auto const scatter =
      petsc_scatter(side(workload.from), side(workload.to), {{arrays.x.data(), arrays.y.data()}},
                    workload.combine == Combine::add, false);
  return arrays.checked_job(queue, workload, [scatter, arrays] { scatter(); });
}
#endif

Job build_plan(Queue const& queue, ScatterWorkload const& workload) {
  scatter_by_plan<double>(queue, workload);
  return {[=] { plan_of(queue, workload); }, 0, static_cast<double>(workload.pairs)};
}

using MakeWorkload = ScatterWorkload (*)(Queue const&, int);

void add_scatter(std::string const& name, int size, MakeWorkload make,
                 Job (*run)(Queue const&, ScatterWorkload const&)) {
  add("scatter/" + name, size,
      [=](Queue const& queue, std::int64_t) { return run(queue, make(queue, size)); });
}

template <class T = double>
void add_scatter_case(std::string const& name, int size, MakeWorkload make) {
  add_scatter(name + "/trowel", size, make, scatter_by_plan<T>);
  add_scatter(name + "/atomic", size, make, scatter_by_atomics<T>);
#ifdef TROWEL_HAS_PETSC
  if (std::is_same_v<T, double>) add_scatter(name + "/petsc", size, make, scatter_by_petsc);
#endif
}

Registration const scatter_benchmarks([] {
  int const pairs = detail::on_gpu ? 1 << 26 : 1 << 24,
            cells = detail::on_gpu ? 200 * 200 * 200 : 128 * 128 * 128;
  add_scatter_case("contiguous", 1 << 27, contiguous_pairs);
  add_scatter_case("strided", pairs, strided_pairs);
  add_scatter_case("blocked", pairs, blocked_pairs);
  add_scatter_case("mesh_add", cells, mesh_pairs);
  add_scatter_case("random_add", pairs, random_pairs);
  add_scatter("random_build/trowel", pairs, random_pairs, build_plan);
  add_scatter_case<float>("contiguous_float", 1 << 27, contiguous_pairs);
  add_scatter_case<float>("mesh_add_float", cells, mesh_pairs);
  add_scatter_case<float>("random_add_float", pairs, random_pairs);
  add_scatter_case("mesh_add_small", 16 * 16 * 16, mesh_pairs);
  add_scatter_case("random_add_small", 1 << 14, random_pairs);
});
}  // namespace
}  // namespace trowel::bench
