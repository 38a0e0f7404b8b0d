trowel_add_benchmarks(dg bench_mortars.cpp bench_solver.cpp)
