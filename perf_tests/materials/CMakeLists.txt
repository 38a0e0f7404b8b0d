trowel_add_benchmarks(materials bench_average.cpp bench_eleven.cpp bench_update.cpp bench_workloads.cpp)
