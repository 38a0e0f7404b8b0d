#pragma once
#include <trowel/core/detail/kokkos_compat.hpp>
#include <trowel/core/math.hpp>

#include <cstdint>
#include <cstring>

#if defined(__SSE2__) && !defined(__CUDACC__)
#define TROWEL_HAS_STREAMING_STORES 1
#include <emmintrin.h>
#endif

namespace trowel::detail {
/// A launch that writes more than this leaves little in a CPU's caches, so it writes past them.
inline constexpr std::int64_t streaming_bytes = std::int64_t{96} << 20;

/// memcpy. With `past_cache`, an x86 CPU does not read the lines that it overwrites, which halves the
/// traffic.
KOKKOS_INLINE_FUNCTION void stream_copy(char* to, char const* from, std::int64_t bytes,
                                        [[maybe_unused]] bool past_cache) {
  std::int64_t done = 0;
#ifdef TROWEL_HAS_STREAMING_STORES
  constexpr std::int64_t line = 64, least = 16 * line;
  if (past_cache && bytes >= least) {
    done = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(to) % line);
    memcpy(to, from, done);
    for (std::int64_t const end = done + (bytes - done) / line * line; done < end; done += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                       _mm_loadu_si128(reinterpret_cast<__m128i const*>(from + done)));
    }
    _mm_sfence();
  }
#endif
  memcpy(to + done, from + done, bytes - done);
}
}  // namespace trowel::detail
