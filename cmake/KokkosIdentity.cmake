# Tells which Kokkos a project has. The installed package uses this too.

cmake_policy(VERSION 3.21)

# Kokkos makes the first of these that it has the default execution space.
set(TROWEL_BACKENDS_BY_RANK CUDA HIP SYCL OPENMP THREADS PTHREAD SERIAL)

function(trowel_default_backend result)
  set(${result} "" PARENT_SCOPE)
  foreach(backend IN LISTS TROWEL_BACKENDS_BY_RANK)
    if(backend IN_LIST ARGN)
      string(REPLACE PTHREAD THREADS backend ${backend})
      set(${result} ${backend} PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# Reads the version (30401 is 3.4.01) and the back end from Kokkos's own header, wherever its target came from.
function(trowel_identify_kokkos version_result backend_result)
  get_target_property(includes Kokkos::kokkoscore INTERFACE_INCLUDE_DIRECTORIES)
  list(TRANSFORM includes REPLACE "^\\$<BUILD_INTERFACE:(.*)>$" "\\1")
  find_file(trowel_kokkos_header KokkosCore_config.h PATHS ${includes}
            NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE REQUIRED)

  file(STRINGS "${trowel_kokkos_header}" version REGEX "^#define KOKKOS_VERSION ")
  string(REGEX MATCH "[0-9]+" version "${version}")
  set(${version_result} ${version} PARENT_SCOPE)

  file(STRINGS "${trowel_kokkos_header}" options REGEX "^#define KOKKOS_ENABLE_")
  list(TRANSFORM options REPLACE "^#define KOKKOS_ENABLE_([A-Z_]+).*" "\\1")
  trowel_default_backend(backend ${options})
  set(${backend_result} ${backend} PARENT_SCOPE)
endfunction()
