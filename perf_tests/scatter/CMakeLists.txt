trowel_add_benchmarks(scatter bench_scatter.cpp workloads.cpp)

# Off by default: a distribution's PETSc may load a Kokkos of its own into the program.
option(TROWEL_ENABLE_PETSC_PEER "Run PETSc's VecScatter in trowel-bench; pkg-config must find PETSc" OFF)
if(TROWEL_ENABLE_PETSC_PEER)
  if(NOT TROWEL_ENABLE_MPI OR NOT TROWEL_BACKEND STREQUAL "SERIAL")
    message(FATAL_ERROR "TROWEL_ENABLE_PETSC_PEER needs MPI and the Serial back end, to compare rank for rank")
  endif()
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(PETSC REQUIRED IMPORTED_TARGET GLOBAL PETSc)
  add_library(trowel_petsc_peer STATIC petsc_peer.cpp)
  trowel_configure_target(trowel_petsc_peer Trowel::core)
  target_include_directories(trowel_petsc_peer PUBLIC "${PROJECT_SOURCE_DIR}/perf_tests")
  target_compile_definitions(trowel_petsc_peer INTERFACE TROWEL_HAS_PETSC)
  target_link_libraries(trowel_petsc_peer PRIVATE PkgConfig::PETSC MPI::MPI_CXX)
  # Keeps this build's Kokkos hidden from that other one.
  target_link_options(trowel_petsc_peer INTERFACE LINKER:--exclude-libs,ALL)
  target_link_libraries(trowel_bench_scatter PUBLIC trowel_petsc_peer)
endif()
