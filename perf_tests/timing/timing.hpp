#pragma once
#include <trowel/core/queue.hpp>

#include <functional>

namespace trowel::timing {
/// How many calls to time to one fence: 100 if a call takes under 100 µs, else one. Warms the call.
int calls_per_fence(Queue const& queue, std::function<void()> const& call);

/// The wall time of `calls` calls and one fence.
double seconds_for(Queue const& queue, int calls, std::function<void()> const& call);

/// The median time of a warm call, over at least five batches and about `budget` seconds.
double seconds_per_call(Queue const& queue, std::function<void()> const& call, double budget = 0.2);

/// Bytes read plus written per second by the fastest of several copies of 1 GiB. Measured once per program.
double copy_bandwidth(Queue const& queue);

/// Writes numbers in [0.5, 1.5) that depend on `seed` and the position alone, without a copy from the host.
void randomize(Queue const& queue, double* values, std::size_t count, std::uint64_t seed);
void randomize(Queue const& queue, float* values, std::size_t count, std::uint64_t seed);
}  // namespace trowel::timing
