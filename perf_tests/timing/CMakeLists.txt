# Timing and the copy ceiling, for trowel-bench and the tour.
add_library(trowel_timing STATIC timing.cpp)
trowel_configure_target(trowel_timing Trowel::core)
target_include_directories(trowel_timing PUBLIC "${PROJECT_SOURCE_DIR}/perf_tests")
