# Kokkos, Kokkos Kernels and Sacado from the distribution's source package of Trilinos.

include(${CMAKE_CURRENT_LIST_DIR}/PatchKokkos.cmake)

set(TROWEL_DEPS_DIR "${PROJECT_SOURCE_DIR}/.deps" CACHE PATH "Where the source package is unpacked")
string(CONCAT TROWEL_WAYS_TO_KOKKOS "Name an installation of Kokkos 3.4 to 5.x with -DKokkos_ROOT=<prefix>, "
                                    "or its source folder with -DTROWEL_KOKKOS_SOURCE_DIR=<folder>.")

# Fills TROWEL_DEPS_DIR, once for all build folders.
function(trowel_unpack_source_package)
  file(LOCK "${TROWEL_DEPS_DIR}" DIRECTORY GUARD FUNCTION)
  if(NOT EXISTS "${TROWEL_DEPS_DIR}/kokkos")
    find_program(apt_get apt-get NO_CACHE)
    if(NOT apt_get)
      message(FATAL_ERROR "Trowel found no Kokkos, and no apt to fetch it with. ${TROWEL_WAYS_TO_KOKKOS}")
    endif()
    message(STATUS "Trowel: fetching Kokkos with the source package of Trilinos (about 170 MB)")
    execute_process(COMMAND bash "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/fetch_source_package.sh" "${TROWEL_DEPS_DIR}"
                    RESULT_VARIABLE failed)
    if(failed)
      message(FATAL_ERROR "Trowel could not fetch the source package 'trilinos'. ${TROWEL_WAYS_TO_KOKKOS}")
    endif()
  endif()
  trowel_patch_kokkos("${TROWEL_DEPS_DIR}/kokkos")
endfunction()
