// Loops over eight vector lanes whose bodies are whole functions.
#pragma once
#include <trowel/core/detail/kokkos_compat.hpp>

/// TROWEL_EIGHT_LANES: as TROWEL_SIMD, but with 512-bit vectors even where the compiler prefers 256.
/// TROWEL_INLINE_CALLEES: inlines all that a function calls, since a call left in a loop keeps it scalar.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define TROWEL_EIGHT_LANES
#define TROWEL_INLINE_CALLEES
#else
#define TROWEL_EIGHT_LANES _Pragma("omp simd simdlen(8)")
#define TROWEL_INLINE_CALLEES __attribute__((flatten))
#endif
