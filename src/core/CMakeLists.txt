trowel_add_module(core error.cpp footprint.cpp host_pages.cpp machine.cpp memory.cpp output_file.cpp queue.cpp sort.cpp)
target_include_directories(trowel_core PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                                              $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(trowel_core PUBLIC Kokkos::kokkos fmt::fmt)
# The headers' `omp simd` loops need this where OpenMP itself is off.
target_compile_options(trowel_core PUBLIC $<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:-fopenmp-simd>)
if(TROWEL_BACKEND STREQUAL CUDA AND fmt_VERSION VERSION_LESS 10
   AND (TROWEL_KOKKOS_VERSION GREATER_EQUAL 50000 OR CMAKE_CXX_STANDARD GREATER_EQUAL 20))
  # These versions turn constexpr off under nvcc, and yet rely on it in C++20.
  target_compile_definitions(trowel_core PUBLIC FMT_USE_CONSTEXPR=1)
endif()
