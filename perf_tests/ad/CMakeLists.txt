trowel_add_benchmarks(ad bench_advection.cpp)

# The source package's Sacado specialises the Views of Kokkos 3.
set(sacado_dir "${TROWEL_DEPS_DIR}/sacado")
if(IS_DIRECTORY "${sacado_dir}" AND TROWEL_KOKKOS_VERSION LESS 40000)
  add_subdirectory(sacado)
  target_link_libraries(trowel_bench_ad PRIVATE trowel_sacado_peer)
else()
  message(STATUS "Trowel: leaving out the peer Sacado, which needs Kokkos 3 and ${sacado_dir}")
endif()
