trowel_add_benchmarks(core bench_core.cpp)
