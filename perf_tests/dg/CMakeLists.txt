trowel_add_benchmarks(dg bench_mortars.cpp bench_ranks.cpp bench_solver.cpp)
set_target_properties(trowel_bench_dg PROPERTIES UNITY_BUILD ON)
