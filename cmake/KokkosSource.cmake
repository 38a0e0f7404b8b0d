# Builds Kokkos as part of this project.

include(${CMAKE_CURRENT_LIST_DIR}/SourcePackage.cmake)

# Turns on the Kokkos_ARCH_* option of this machine's GPU, unless the user has chosen one.
function(trowel_choose_gpu_architecture)
  set(architectures TURING75 VOLTA70 AMPERE80 AMPERE86 ADA89 HOPPER90 BLACKWELL100 BLACKWELL120)
  get_cmake_property(variables VARIABLES)
  list(FILTER variables INCLUDE REGEX "^Kokkos_ARCH_(KEPLER|MAXWELL|PASCAL|VOLTA|TURING|AMPERE|ADA|HOPPER|BLACKWELL)")
  foreach(variable IN LISTS variables)
    if(${variable})
      return()
    endif()
  endforeach()

  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capability ERROR_QUIET)
  if(NOT capability MATCHES "^([0-9]+)\\.([0-9])")
    message(STATUS "Trowel: no GPU here, so compiling for HOPPER90; Kokkos_ARCH_<name>=ON chooses another")
    set(Kokkos_ARCH_HOPPER90 ON CACHE BOOL "")
    return()
  endif()
  list(FILTER architectures INCLUDE REGEX "[A-Z]${CMAKE_MATCH_1}${CMAKE_MATCH_2}$")
  if(architectures)
    set(Kokkos_ARCH_${architectures} ON CACHE BOOL "")
  else()
    message(NOTICE "Trowel does not know this GPU. If Kokkos fails to detect it, set Kokkos_ARCH_<name>=ON.")
  endif()
endfunction()

# Keeps the project's warnings out of a dependency's headers.
function(trowel_mark_as_system)
  foreach(target IN LISTS ARGN)
    get_target_property(includes ${target} INTERFACE_INCLUDE_DIRECTORIES)
    set_target_properties(${target} PROPERTIES INTERFACE_SYSTEM_INCLUDE_DIRECTORIES "${includes}")
  endforeach()
endfunction()

function(trowel_build_kokkos backend)
  set(source "${TROWEL_KOKKOS_SOURCE_DIR}")
  if(source AND NOT EXISTS "${source}/core/src/Kokkos_Core.hpp")
    message(FATAL_ERROR "TROWEL_KOKKOS_SOURCE_DIR is '${source}', which holds no core/src/Kokkos_Core.hpp.")
  endif()
  if(NOT source)
    if(NOT TROWEL_FETCH_KOKKOS)
      message(FATAL_ERROR "Trowel found no Kokkos. ${TROWEL_WAYS_TO_KOKKOS} "
                          "Or set TROWEL_FETCH_KOKKOS=ON to build the distribution's source package.")
    endif()
    trowel_unpack_source_package()
    set(source "${TROWEL_DEPS_DIR}/kokkos")
    set(TROWEL_KOKKOS_IS_FETCHED ON PARENT_SCOPE)
  endif()

  if(source MATCHES "\\[.*\\]")
    message(FATAL_ERROR "Kokkos's build takes the brackets in '${source}' for a pattern. Name a folder without any "
                        "with TROWEL_DEPS_DIR or TROWEL_KOKKOS_SOURCE_DIR.")
  endif()

  if(NOT backend)
    set(Kokkos_ENABLE_OPENMP ON CACHE BOOL "")
  elseif(backend STREQUAL CUDA)
    find_package(CUDAToolkit REQUIRED)
    # Kokkos's compiler wrapper looks for nvcc nowhere else.
    find_program(nvcc_on_path nvcc NO_CACHE)
    if(NOT nvcc_on_path AND NOT DEFINED ENV{CUDA_ROOT} AND NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
      message(FATAL_ERROR "Kokkos needs nvcc on the PATH: add ${CUDAToolkit_BIN_DIR} to it.")
    endif()
    if("${source}${PROJECT_SOURCE_DIR}${PROJECT_BINARY_DIR}" MATCHES " " AND NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
      message(FATAL_ERROR "Kokkos's compiler wrappers for CUDA cannot take a space in a path. Name Trowel's, Kokkos's and the "
                          "build's folders through a symbolic link that has none, as scripts/run does.")
    endif()
    set(Kokkos_ENABLE_CUDA_LAMBDA ON CACHE BOOL "")
    trowel_choose_gpu_architecture()
  endif()

  file(STRINGS "${source}/CMakeLists.txt" needs_cxx20 REGEX "^set\\(Kokkos_VERSION_MAJOR 5")
  if(NOT CMAKE_CXX_STANDARD AND needs_cxx20)
    set(CMAKE_CXX_STANDARD 20)
  elseif(NOT CMAKE_CXX_STANDARD)
    set(CMAKE_CXX_STANDARD 17)
  endif()
  set(CMAKE_POLICY_VERSION_MINIMUM 3.10)
  set(CMAKE_UNITY_BUILD OFF)  # Kokkos's sources do not compile as one.
  add_subdirectory("${source}" "${PROJECT_BINARY_DIR}/kokkos")
  trowel_mark_as_system(kokkoscore kokkoscontainers)
endfunction()
