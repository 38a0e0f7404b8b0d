trowel_add_benchmarks(fields bench_fields.cpp)
