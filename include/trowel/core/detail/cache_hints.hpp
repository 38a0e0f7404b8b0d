// What a CPU kernel can tell its caches. None of it changes a result.
#pragma once
#include <trowel/core/detail/kokkos_compat.hpp>

#include <cstdint>
#include <cstring>
#include <initializer_list>

#if defined(__SSE2__) && !TROWEL_DEVICE_PASS
#include <emmintrin.h>
#define TROWEL_STREAMING_STORES 1
#else
#define TROWEL_STREAMING_STORES 0
#endif

namespace trowel::detail {
/// Starts to load `count` values that will soon be read.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_values([[maybe_unused]] double const* values,
                                                 [[maybe_unused]] int count) {
#if !TROWEL_DEVICE_PASS
  for (int i = 0; i < count - 1; i += 8) __builtin_prefetch(values + i);
  __builtin_prefetch(values + count - 1);
#endif
}

/// Starts to load the line `bytes` past `address` into the L2 cache. It need not lie in any array.
/// Its callers must be inlined too: GCC drops the call of a function that only prefetches.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_ahead([[maybe_unused]] void const* address,
                                                [[maybe_unused]] std::int64_t bytes) {
#if !TROWEL_DEVICE_PASS
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not leave its array
  __builtin_prefetch(reinterpret_cast<void const*>(reinterpret_cast<std::uintptr_t>(address) + bytes), 0, 2);
#endif
}

/// Copies an even `count` of values to a `target` that is aligned to 16 bytes, without first reading the
/// target into the cache. Call end_streaming() before the kernel returns.
KOKKOS_FORCEINLINE_FUNCTION void stream_values(double const* source, double* target, int count) {
#if TROWEL_STREAMING_STORES
  for (int i = 0; i < count; i += 2) _mm_stream_pd(target + i, _mm_loadu_pd(source + i));
#else
  for (int i = 0; i < count; ++i) target[i] = source[i];
#endif
}

KOKKOS_FORCEINLINE_FUNCTION void end_streaming() {
#if TROWEL_STREAMING_STORES
  _mm_sfence();
#endif
}

/// A launch that writes more than this leaves little in a CPU's caches, so it may as well write past them.
inline constexpr std::int64_t streaming_bytes = std::int64_t{96} << 20;

#if TROWEL_STREAMING_STORES
KOKKOS_FORCEINLINE_FUNCTION void stream_line(char* to, char const* from) {
  __m128i words[4];
  for (int i = 0; i < 4; ++i) words[i] = _mm_loadu_si128(reinterpret_cast<__m128i const*>(from) + i);
  for (int i = 0; i < 4; ++i) _mm_stream_si128(reinterpret_cast<__m128i*>(to) + i, words[i]);
}
#endif

/// memcpy, which with `past_cache` streams all whole cache lines of a long target, and then ends streaming.
KOKKOS_INLINE_FUNCTION void stream_copy(char* to, char const* from, std::int64_t bytes,
                                        [[maybe_unused]] bool past_cache) {
  std::int64_t done = 0;
#if TROWEL_STREAMING_STORES
  constexpr std::int64_t line = 64, least = 16 * line, most_cached = 1 << 16, lead = 16 * line;
  if (past_cache && bytes >= least) {
    done = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(to) % line);
    memcpy(to, from, done);
    // A long source comes from memory, and two halves keep more reads in flight. Four parts stall an EPYC.
    std::int64_t const half = bytes > most_cached ? (bytes - done - lead) / (2 * line) * line : 0;
    for (std::int64_t const end = done + half; done < end; done += line) {
      for (std::int64_t const at : {done, done + half}) {
        __builtin_prefetch(from + at + lead);
        stream_line(to + at, from + at);
      }
    }
    for (done += half; done + line <= bytes; done += line) stream_line(to + done, from + done);
    end_streaming();
  }
#endif
  memcpy(to + done, from + done, bytes - done);
}
}  // namespace trowel::detail
