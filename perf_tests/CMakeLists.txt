find_package(benchmark REQUIRED)

add_library(trowel_bench_harness STATIC harness/harness.cpp)
trowel_configure_target(trowel_bench_harness trowel_timing trowel_reference)
target_link_libraries(trowel_bench_harness PRIVATE benchmark::benchmark)
target_include_directories(trowel_bench_harness PUBLIC "${PROJECT_SOURCE_DIR}/src")
if(distributed IN_LIST TROWEL_MODULES)
  target_link_libraries(trowel_bench_harness PRIVATE Trowel::distributed)
  target_include_directories(trowel_bench_harness PRIVATE "${PROJECT_SOURCE_DIR}/examples")
endif()

add_executable(trowel-bench harness/main.cpp)
trowel_configure_target(trowel-bench trowel_bench_harness)

# Adds the sources that follow to trowel-bench. The target trowel-bench-<module>, built only on request, is the
# same program with this module's benchmarks alone.
function(trowel_add_benchmarks module)
  add_library(trowel_bench_${module} OBJECT ${ARGN})
  trowel_configure_target(trowel_bench_${module} Trowel::${module} trowel_bench_harness)
  target_link_libraries(trowel-bench PRIVATE trowel_bench_${module})
  add_executable(trowel-bench-${module} EXCLUDE_FROM_ALL "${PROJECT_SOURCE_DIR}/perf_tests/harness/main.cpp")
  trowel_configure_target(trowel-bench-${module} trowel_bench_${module})
endfunction()

foreach(module IN LISTS TROWEL_MODULES)
  if(IS_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/${module}")
    add_subdirectory(${module})
  endif()
endforeach()
