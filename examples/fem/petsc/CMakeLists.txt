# Off by default: a distribution's PETSc may load a Kokkos of its own into the program.
option(TROWEL_ENABLE_PETSC_EXAMPLE "Build trowel-fem-petsc; pkg-config must find PETSc 3.18 or later" OFF)
if(NOT TROWEL_ENABLE_PETSC_EXAMPLE)
  return()
endif()
if(NOT TROWEL_ENABLE_MPI OR NOT TARGET trowel-fem)
  message(FATAL_ERROR "TROWEL_ENABLE_PETSC_EXAMPLE needs MPI, and the modules fem and io")
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(FEM_PETSC REQUIRED IMPORTED_TARGET PETSc>=3.18)
trowel_add_program(fem-petsc MODULES fem io SOURCES main.cpp)
target_link_libraries(trowel-fem-petsc PRIVATE PkgConfig::FEM_PETSC)
# Keeps this build's Kokkos hidden from that other one.
target_link_options(trowel-fem-petsc PRIVATE LINKER:--exclude-libs,ALL)
