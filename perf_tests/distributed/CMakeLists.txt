trowel_add_benchmarks(distributed bench_halo.cpp)
if(TARGET trowel_petsc_peer)
  target_link_libraries(trowel_bench_distributed PUBLIC trowel_petsc_peer)
endif()
