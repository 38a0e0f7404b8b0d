# Provides Kokkos::kokkos, from the first of: the parent project, an installation, a source folder that the
# user names, the distribution's source package. Sets TROWEL_BACKEND and TROWEL_KOKKOS_VERSION.

include(${CMAKE_CURRENT_LIST_DIR}/KokkosIdentity.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/KokkosInstallation.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/KokkosSource.cmake)

set(TROWEL_KOKKOS_SOURCE_DIR "" CACHE PATH "A Kokkos source folder to build with Trowel")

set(trowel_requested_backends "")
foreach(backend IN LISTS TROWEL_BACKENDS_BY_RANK)
  if(Kokkos_ENABLE_${backend})
    list(APPEND trowel_requested_backends ${backend})
  endif()
endforeach()
trowel_default_backend(trowel_requested_backend ${trowel_requested_backends})

if(NOT TARGET Kokkos::kokkos)
  trowel_find_kokkos_installation(trowel_kokkos_config "${trowel_requested_backend}")
  if(trowel_kokkos_config)
    trowel_installed_backend(trowel_installed_backend "${trowel_kokkos_config}")
    if(trowel_installed_backend STREQUAL CUDA)
      # First, or Kokkos 3.4 defines a broken CUDA::cudart.
      find_package(CUDAToolkit REQUIRED)
    endif()
    cmake_path(GET trowel_kokkos_config PARENT_PATH Kokkos_DIR)
    find_package(Kokkos REQUIRED CONFIG)
    set(TROWEL_KOKKOS_INSTALLATION "${Kokkos_DIR}")
  else()
    trowel_build_kokkos("${trowel_requested_backend}")
  endif()
endif()

trowel_identify_kokkos(TROWEL_KOKKOS_VERSION TROWEL_BACKEND)
message(STATUS "Trowel: the back end is ${TROWEL_BACKEND}")
