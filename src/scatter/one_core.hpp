// Loops for a CPU core that has a long scatter to itself. It waits for each line of memory and not for the
// bandwidth, so it also fetches the streams ahead, which the hardware does only to the end of a page.
#pragma once
#include <trowel/core/detail/vector_hints.hpp>
#include <trowel/scatter/detail/kernel.hpp>

#if TROWEL_VECTOR_BYTES == 64
#include <immintrin.h>
#endif

namespace trowel::detail::scatter {
struct LongCopyKernel {
  static constexpr char const* label = "trowel::scatter::long_copy";
  char* to;
  char const* from;
  std::int64_t bytes;

  void operator()(std::int64_t /*zero*/) const {
    constexpr std::int64_t line = 64, lead_bytes = 8192;
    auto done = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(to) % line);
    memcpy(to, from, done);
    for (; done + line <= bytes; done += line) {
      prefetch_ahead(from + done, lead_bytes);
      double values[line / sizeof(double)];
      memcpy(values, from + done, line);
      auto* const target = reinterpret_cast<double*>(to + done);
#if TROWEL_VECTOR_BYTES == 64
      _mm512_stream_pd(target, _mm512_loadu_pd(values));
#else
      stream_values(values, target, line / sizeof(double));
#endif
    }
    end_streaming();
    memcpy(to + done, from + done, bytes - done);
  }
};

/// All pairs of the sorted form, for single scalars with listed sources.
struct LongSortedTask {
  Pairs const& pairs;
  Route const& route;

  template <class T, class Operation>
  KOKKOS_FUNCTION void run(Operation const& operation) const {
    constexpr int between_streams = 8;
    ArrayLayout const &from = route.source, &to = route.destination;
    Plane<T, Operation> const plane{pairs,     from.data, to.data,    from.stride,
                                    to.stride, 1,         route.lead, operation};
    int const *const sources = pairs.sources.list, *const targets = pairs.targets.list;
    auto const move = [&](std::int64_t k) {
      T& target = *plane.targets(targets[k]);
      target = operation(target, *plane.values(sources[k]));
    };
    std::int64_t pair = 0;
    for (; pair + between_streams + plane.lead <= plane.pairs.count; pair += between_streams) {
      prefetch_ahead(sources + pair, stream_lead_bytes);
      prefetch_ahead(targets + pair, stream_lead_bytes);
      prefetch_ahead(plane.targets(targets[pair]), stream_lead_bytes);
      for (int i = 0; i < between_streams; ++i) {
        prefetch_ahead(plane.values(sources[pair + i + plane.lead]), 0);
        move(pair + i);
      }
    }
    for (; pair < plane.pairs.count; ++pair) move(pair);
  }
};

template <class Dispatch>
struct LongSortedKernel {
  static constexpr char const* label = "trowel::scatter::long_sorted";
  Pairs pairs;
  Route route;
  Combine combine;

  void operator()(std::int64_t /*zero*/) const { Dispatch{}(combine, LongSortedTask{pairs, route}); }
};

/// False if `batch` is not for these loops.
template <class Dispatch>
bool launch_on_one_core([[maybe_unused]] Queue const& queue, [[maybe_unused]] Batch const& batch) {
  if constexpr (!on_gpu) {
    Pairs const& pairs = batch.pairs;
    Route const& route = batch.routes[0];
    if (batch.workers > 1 || batch.route_count > 1 || route.columns * route.block_planes > 1) return false;
    std::int64_t const entry_bytes = std::int64_t{route.width} * route.scalar_bytes;
    if (pairs.form == Form::adjacent && batch.combine == Combine::insert &&
        pairs.count * entry_bytes > streaming_bytes) {
      launch(
          queue, 1,
          LongCopyKernel{route.destination.data + pairs.targets.first * entry_bytes,
                         route.source.data + pairs.sources.first * entry_bytes, pairs.count * entry_bytes});
      return true;
    }
    if (pairs.form == Form::sorted && pairs.sources.list && route.width == 1 && route.lead > 0) {
      launch(queue, 1, LongSortedKernel<Dispatch>{pairs, route, batch.combine});
      return true;
    }
  }
  return false;
}
}  // namespace trowel::detail::scatter
