#include <harness/harness.hpp>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#ifdef TROWEL_HAS_MPI
#include <common/launched_ranks.hpp>
#include <harness/ranks.hpp>
#endif

#include <cstdio>
#include <optional>

namespace trowel::bench {
namespace {
/// Google Benchmark enters a benchmark several times to find its length, so the last job is kept.
struct PreparedJob {
  std::string name;
  Job job;
  int calls_per_fence;
};
std::optional<PreparedJob> prepared;
bool any_failed = false;

void time_job(benchmark::State& state, Queue const& queue, Job const& job, int calls_per_fence) {
  double seconds = 0;
  while (state.KeepRunningBatch(calls_per_fence))
    seconds += timing::seconds_for(queue, calls_per_fence, job.call);
  seconds /= static_cast<double>(state.iterations());

  if (job.bytes > 0) {
    state.counters["GB_per_s"] = job.bytes / seconds * 1e-9;
    state.counters["of_copy"] = job.bytes / seconds / timing::copy_bandwidth(queue);
  }
  if (job.items > 0) state.counters["ns_per_item"] = seconds / job.items * 1e9;
  if (job.flops > 0) state.counters["GFLOP_per_s"] = job.flops / seconds * 1e-9;
  for (auto const& [name, value] : job.counters) state.counters[name] = value;
}

/// With `fixed_calls` 0, the number of calls is found by timing them.
void register_job(std::string const& name, std::int64_t size, int fixed_calls,
                  std::function<Job(Queue const&, std::int64_t)> const& prepare) {
  std::string const full_name = fmt::format("{}/{}", name, size);
  auto const body = [=](benchmark::State& state) {
    try {
      Queue const queue;
      if (!prepared || prepared->name != full_name) {
        prepared.reset();
        Job job = prepare(queue, size);
        if (fixed_calls > 0) timing::seconds_for(queue, 1 + fixed_calls / 4, job.call);
        int const calls = fixed_calls > 0 ? fixed_calls : timing::calls_per_fence(queue, job.call);
        prepared = PreparedJob{full_name, std::move(job), calls};
      }
      time_job(state, queue, prepared->job, prepared->calls_per_fence);
    } catch (std::exception const& error) {
      any_failed = true;
      state.SkipWithError(error.what());
    }
  };
  auto* const registered =
      benchmark::RegisterBenchmark(full_name.c_str(), body)->UseRealTime()->Unit(benchmark::kMicrosecond);
  if (fixed_calls > 0) registered->Iterations(fixed_calls);
}
}  // namespace

void add(std::string const& name, std::int64_t size, std::function<Job(Queue const&, std::int64_t)> prepare) {
  register_job(name, size, 0, prepare);
}

void add_collective(std::string const& name, std::int64_t size, int calls,
                    std::function<Job(Queue const&, std::int64_t)> prepare) {
  register_job(name, size, calls, prepare);
}

void require_error_within(double error, double tolerance) {
  if (!(error <= tolerance)) throw Error(fmt::format("wrong result: error {} exceeds {}", error, tolerance));
}

// The module distributed defines this, as 0 or 1.
#ifdef TROWEL_HAS_MPI
namespace {
Communicator launched_communicator;
}
Communicator const& all_ranks() { return launched_communicator; }
#endif

int run(int argc, char** argv) {
#ifdef TROWEL_HAS_MPI
  examples::LaunchedRanks const launched;
  launched_communicator = launched.communicator();
  if (all_ranks().rank() > 0 && !std::freopen("/dev/null", "w", stdout)) return 2;
#endif
  benchmark::Initialize(&argc, argv);
  // Kokkos 3.4 warns on standard output, which belongs to the report.
  std::string quiet = "--kokkos-disable-warnings";
  std::vector<char*> arguments(argv, argv + argc);
  arguments.insert(arguments.end(), {quiet.data(), nullptr});
  ++argc;
  Kokkos::ScopeGuard const kokkos(argc, arguments.data());
  if (benchmark::ReportUnrecognizedArguments(argc, arguments.data())) return 2;
  benchmark::AddCustomContext("backend", backend_name());
  benchmark::AddCustomContext("concurrency", std::to_string(Queue().space().concurrency()));
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  prepared.reset();  // Its Views must go before Kokkos does.
  return any_failed ? 1 : 0;
}
}  // namespace trowel::bench
