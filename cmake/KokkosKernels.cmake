# Provides Kokkos::kokkoskernels, from the same places as Kokkos. It never replaces the user's Kokkos: without a
# Kokkos Kernels to match that, the modules that need one are left out.

set(TROWEL_KOKKOS_KERNELS_SOURCE_DIR "" CACHE PATH "A Kokkos Kernels source folder to build with Trowel")

function(trowel_build_kokkos_kernels source)
  # The templates that Trowel calls are instantiated where it calls them.
  set(KokkosKernels_ADD_DEFAULT_ETI OFF CACHE BOOL "")
  set(KokkosKernels_ENABLE_TPL_CUSPARSE OFF CACHE BOOL "")
  set(KokkosKernels_ENABLE_TPL_CUSOLVER OFF CACHE BOOL "")  # Later versions refuse it without cuSPARSE.
  if(NOT TROWEL_BACKEND STREQUAL CUDA AND qr IN_LIST TROWEL_MODULES)
    set(KokkosKernels_ENABLE_TPL_BLAS ON CACHE BOOL "")
    set(KokkosKernels_ENABLE_TPL_LAPACK OFF CACHE BOOL "")
    # Spares the build a Fortran compiler.
    set(F77_BLAS_MANGLE "(name,NAME) name ## _")
  endif()
  set(Kokkos_ENABLE_${TROWEL_BACKEND} ON)
  set(CMAKE_POLICY_VERSION_MINIMUM 3.10)
  set(BUILD_TESTING OFF)
  set(blas_choice "${KokkosKernels_ENABLE_TPL_BLAS}")
  add_subdirectory("${source}" "${PROJECT_BINARY_DIR}/kokkos-kernels")
  if(blas_choice STREQUAL "")
    # Its default would pass for the user's choice once qr is built too.
    unset(KokkosKernels_ENABLE_TPL_BLAS CACHE)
  endif()
  target_compile_features(kokkoskernels PUBLIC cxx_std_17)
  # The BLAS wrappers of version 3.4 also call LAPACK, which only some BLAS libraries hold.
  target_link_libraries(kokkoskernels PUBLIC ${TROWEL_LAPACK_LIBRARIES})
  trowel_mark_as_system(kokkoskernels)
endfunction()

if(NOT TARGET Kokkos::kokkoskernels)
  get_target_property(trowel_kokkos_is_installed Kokkos::kokkoscore IMPORTED)
  set(configs "")
  if(trowel_kokkos_is_installed)
    # One that merely lies on the system path belongs to another Kokkos.
    trowel_list_installations(KokkosKernels "${Kokkos_DIR}/../../.."
                              NO_SYSTEM_ENVIRONMENT_PATH NO_CMAKE_SYSTEM_PATH NO_CMAKE_PACKAGE_REGISTRY)
  endif()

  if(configs)
    list(GET configs 0 trowel_kernels_config)
    cmake_path(GET trowel_kernels_config PARENT_PATH KokkosKernels_DIR)
    find_package(KokkosKernels REQUIRED CONFIG)
    set(TROWEL_KOKKOS_KERNELS_INSTALLATION "${KokkosKernels_DIR}")
  elseif(KokkosKernels_ROOT)
    message(FATAL_ERROR "KokkosKernels_ROOT must name an installation that was built on an installed Kokkos; "
                        "got ${KokkosKernels_ROOT}.")
  elseif(TROWEL_KOKKOS_KERNELS_SOURCE_DIR)
    if(NOT EXISTS "${TROWEL_KOKKOS_KERNELS_SOURCE_DIR}/CMakeLists.txt")
      message(FATAL_ERROR "TROWEL_KOKKOS_KERNELS_SOURCE_DIR is '${TROWEL_KOKKOS_KERNELS_SOURCE_DIR}', "
                          "which holds no CMakeLists.txt.")
    endif()
    trowel_build_kokkos_kernels("${TROWEL_KOKKOS_KERNELS_SOURCE_DIR}")
  elseif(TROWEL_FETCH_KOKKOS AND (TROWEL_KOKKOS_VERSION LESS 30500 OR TROWEL_KOKKOS_IS_FETCHED))
    trowel_unpack_source_package()
    trowel_build_kokkos_kernels("${TROWEL_DEPS_DIR}/kokkos-kernels")
  else()
    message(WARNING "Trowel leaves out fem and qr, which need the Kokkos Kernels that matches your Kokkos. Name it "
                    "with -DKokkosKernels_ROOT=<prefix> or -DTROWEL_KOKKOS_KERNELS_SOURCE_DIR=<folder>.")
    list(REMOVE_ITEM TROWEL_MODULES fem qr)
    set(TROWEL_LACKS_DEPENDENCY ON CACHE INTERNAL "")
  endif()
endif()
