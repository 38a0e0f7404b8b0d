# Makes the unpacked Kokkos 3.4 work with GCC 13, CUDA 13 and GPUs newer than Ampere. Each edit also holds for
# older tools, and does nothing the second time.

function(trowel_replace_in file old new)
  file(READ "${file}" text)
  string(FIND "${text}" "${new}" done)
  if(done EQUAL -1)
    string(REPLACE "${old}" "${new}" text "${text}")
    file(WRITE "${file}" "${text}")
  endif()
endfunction()

function(trowel_patch_kokkos root)
  file(STRINGS "${root}/CMakeLists.txt" version REGEX "^set\\(Kokkos_VERSION_(MAJOR 3|MINOR 4)\\)")
  list(LENGTH version matches)
  if(NOT matches EQUAL 2)
    return()
  endif()

  # The newer architectures count as Ampere, which Kokkos 3.4 knows.
  set(arch "${root}/cmake/kokkos_arch.cmake")
  foreach(name ADA89 HOPPER90 BLACKWELL100 BLACKWELL120)
    string(REGEX MATCH "[0-9]+" capability ${name})
    set(option "KOKKOS_ARCH_OPTION(${name} GPU \"NVIDIA compute capability ${capability}\")\n")
    file(READ "${arch}" text)
    if(NOT text MATCHES ${name})
      trowel_replace_in("${arch}" "KOKKOS_ARCH_OPTION(ZEN " "${option}KOKKOS_ARCH_OPTION(ZEN ")
      trowel_replace_in("${arch}" "CHECK_CUDA_ARCH(AMPERE86 "
                        "CHECK_CUDA_ARCH(${name} sm_${capability})\nCHECK_CUDA_ARCH(AMPERE86 ")
      trowel_replace_in("${arch}" "OR KOKKOS_ARCH_AMPERE86" "OR KOKKOS_ARCH_${name} OR KOKKOS_ARCH_AMPERE86")
    endif()
  endforeach()
  trowel_replace_in("${root}/bin/nvcc_wrapper" "default_arch=\"sm_35\"" "default_arch=\"sm_80\"")

  trowel_replace_in("${root}/core/src/impl/Kokkos_MemoryPool.cpp" "#include <ostream>"
                    "#include <cstdint>\n#include <ostream>")

  set(cuda "${root}/core/src/Cuda")
  trowel_replace_in("${cuda}/Kokkos_Cuda_BlockSize_Deduction.hpp"
                    "switch (compute_capability)" "switch (compute_capability > 80 ? 80 : compute_capability)")
  trowel_replace_in("${cuda}/Kokkos_Cuda_Half.hpp" "#if (CUDA_VERSION < 11100)" "#if 1  // every CUDA version")
  trowel_replace_in("${cuda}/Kokkos_Cuda_Graph_Impl.hpp"
                    "cudaGraphAddDependencies(m_graph, &pred_cuda_node, &cuda_node, 1));" [=[
cudaGraphAddDependencies(m_graph, &pred_cuda_node, &cuda_node,
#if CUDART_VERSION >= 13000
                                 nullptr,
#endif
                                 1));]=])
  trowel_replace_in("${cuda}/Kokkos_CudaSpace.cpp" "cudaMemPrefetchAsync(ptr, bytes, space.cuda_device()," [=[
cudaMemPrefetchAsync(ptr, bytes,
#if CUDART_VERSION >= 13000
        (cudaMemLocation{cudaMemLocationTypeDevice, space.cuda_device()}), 0,
#else
        space.cuda_device(),
#endif
]=])
endfunction()
