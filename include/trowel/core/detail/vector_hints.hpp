// What kernels that are vectorised by hand need to know of the compiler, and to tell it.
#pragma once
#include <trowel/core/detail/kokkos_compat.hpp>

/// The next loop's iterations are independent. Unlike `omp simd`, this leaves the local arrays of the loop's
/// body in registers.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#define TROWEL_INDEPENDENT _Pragma("GCC ivdep")
#else
#define TROWEL_INDEPENDENT
#endif

/// For a short loop with a long body, which copies would only make slow to compile.
#if TROWEL_DEVICE_PASS || defined(__clang__)
#define TROWEL_KEEP_ROLLED _Pragma("unroll 1")
#elif defined(__CUDACC__)
#define TROWEL_KEEP_ROLLED
#else
#define TROWEL_KEEP_ROLLED _Pragma("GCC unroll 1")
#endif

/// The width of the CPU's vector registers, or 0 where the compiler's vector types cannot be used.
#if !defined(__GNUC__) || defined(__CUDACC__) || defined(__HIPCC__) || defined(SYCL_LANGUAGE_VERSION)
#define TROWEL_VECTOR_BYTES 0
#elif defined(__AVX512F__)
#define TROWEL_VECTOR_BYTES 64
#elif defined(__AVX__)
#define TROWEL_VECTOR_BYTES 32
#else
#define TROWEL_VECTOR_BYTES 16
#endif
