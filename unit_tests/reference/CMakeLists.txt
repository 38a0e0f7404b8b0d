# Plain sequential versions of the kernels, for the tests, the benchmarks and the tour. They use no Kokkos.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(trowel_reference STATIC ${sources})
trowel_configure_target(trowel_reference)
target_include_directories(trowel_reference PUBLIC "${PROJECT_SOURCE_DIR}/unit_tests")
