trowel_add_module(core error.cpp memory.cpp output_file.cpp queue.cpp sort.cpp)
target_include_directories(trowel_core PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                                              $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(trowel_core PUBLIC Kokkos::kokkos fmt::fmt)
# The headers' `omp simd` loops need this where OpenMP itself is off.
target_compile_options(trowel_core PUBLIC $<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:-fopenmp-simd>)
