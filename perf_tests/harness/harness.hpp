// A benchmark prepares its data, checks its result, and hands back the call to time.
#pragma once
#include <reference/data.hpp>
#include <timing/timing.hpp>
#include <trowel/core.hpp>

#include <functional>
#include <map>
#include <string>

namespace trowel::bench {
struct Job {
  std::function<void()> call;  ///< Owns its data, and does not fence.
  double bytes = 0;            ///< that a call must move; reported as `GB_per_s` and `of_copy`
  double items = 0;            ///< cells, pairs or nodes of a call; reported as `ns_per_item`
  double flops = 0;            ///< of a call; reported as `GFLOP_per_s`
  std::map<std::string, double> counters = {};  ///< reported as they are
};

/// Registers the benchmark `<name>/<size>`, where `name` is `<module>/<case>/<implementation>`. `prepare`
/// runs once, and only if the benchmark is selected; if it throws, the benchmark and the program fail.
void add(std::string const& name, std::int64_t size,
         std::function<Job(Queue const&, std::int64_t size)> prepare);

/// As add(), for a call that all ranks make together: it is timed `calls` times, so that the ranks agree.
void add_collective(std::string const& name, std::int64_t size, int calls,
                    std::function<Job(Queue const&, std::int64_t size)> prepare);

/// Throws unless `error` is at most `tolerance`.
void require_error_within(double error, double tolerance);

/// Calls a function, which calls add(), when the program starts.
struct Registration {
  explicit Registration(void (*add_benchmarks)()) { add_benchmarks(); }
};
}  // namespace trowel::bench
