#include <timing/timing.hpp>
#include <trowel/core.hpp>
#include <trowel/core/detail/cache_hints.hpp>
#include <trowel/core/detail/launch.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>

namespace trowel::timing {
template <class T>
struct RandomizeKernel {
  static constexpr char const* label = "trowel::timing::randomize";
  T* values;
  std::uint64_t seed;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    std::uint64_t bits = (static_cast<std::uint64_t>(i) + (seed << 40) + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    values[i] = static_cast<T>(0.5 + static_cast<double>((bits ^ (bits >> 27)) >> 11) * 0x1p-53);
  }
};

struct alignas(16) Pair {
  double first, second;
};

struct CopyPairsKernel {
  static constexpr char const* label = "trowel::timing::copy_pairs";
  Pair const* source;
  Pair* destination;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { destination[i] = source[i]; }
};

/// One part per CPU thread, by memcpy or by stores that do not read the target first.
struct CopyPartsKernel {
  static constexpr char const* label = "trowel::timing::copy_parts";
  double const* source;
  double* destination;
  std::int64_t pairs, parts;
  bool streaming;

  KOKKOS_FUNCTION void operator()(std::int64_t part) const {
    std::int64_t const begin = 2 * (pairs * part / parts), end = 2 * (pairs * (part + 1) / parts);
    if (streaming) {
      detail::stream_values(source + begin, destination + begin, static_cast<int>(end - begin));
      detail::end_streaming();
    } else {
      memcpy(destination + begin, source + begin, (end - begin) * sizeof(double));
    }
  }
};

double seconds_for(Queue const& queue, int calls, std::function<void()> const& call) {
  auto const start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) call();
  queue.fence("trowel::timing::batch");
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

int calls_per_fence(Queue const& queue, std::function<void()> const& call) {
  seconds_for(queue, 1, call);
  double const once = seconds_for(queue, 1, call);
  return once < 1e-3 && seconds_for(queue, 100, call) < 100 * 100e-6 ? 100 : 1;
}

double seconds_per_call(Queue const& queue, std::function<void()> const& call, double budget) {
  int const calls = calls_per_fence(queue, call);
  std::vector<double> batches;
  for (double spent = 0; batches.size() < 5 || spent < budget; spent += batches.back()) {
    batches.push_back(seconds_for(queue, calls, call));
  }
  std::sort(batches.begin(), batches.end());
  return batches[batches.size() / 2] / calls;
}

double copy_bandwidth(Queue const& queue) {
  static double const bandwidth = [&] {
    constexpr std::int64_t bytes = std::int64_t{1} << 30, count = bytes / sizeof(double);
    auto const source = allocate<double>(queue, "trowel::timing::copy_source", count);
    auto const destination = allocate<double>(queue, "trowel::timing::copy_destination", count);
    randomize(queue, source.data(), count, 1);

    std::vector<std::function<void()>> copies;
    if (detail::on_gpu) {
      CopyPairsKernel const kernel{reinterpret_cast<Pair*>(source.data()),
                                   reinterpret_cast<Pair*>(destination.data())};
      copies.emplace_back([&, kernel] { detail::launch(queue, count / 2, kernel); });
      copies.emplace_back(
          [&] { detail::copy_bytes_on_device(queue, source.data(), destination.data(), bytes); });
    } else {
      for (bool streaming : {false, true}) {
        CopyPartsKernel const kernel{source.data(), destination.data(), count / 2,
                                     queue.space().concurrency(), streaming};
        copies.emplace_back([&, kernel] { detail::launch(queue, kernel.parts, kernel); });
      }
    }

    // The best time and not the median: a neighbour's load on the machine must not lower the ceiling.
    double best = INFINITY, spent = 0;
    for (int round = 0; round < 3 || spent < 0.5; ++round) {
      for (auto const& copy : copies) {
        double const seconds = seconds_for(queue, 1, copy);
        best = std::min(best, seconds);
        spent += round > 0 ? seconds : 0;  // The first round touches the pages.
      }
    }
    return 2.0 * bytes / best;
  }();
  return bandwidth;
}

void randomize(Queue const& queue, double* values, std::size_t count, std::uint64_t seed) {
  detail::launch(queue, static_cast<std::int64_t>(count), RandomizeKernel<double>{values, seed});
}

void randomize(Queue const& queue, float* values, std::size_t count, std::uint64_t seed) {
  detail::launch(queue, static_cast<std::int64_t>(count), RandomizeKernel<float>{values, seed});
}
}  // namespace trowel::timing
