trowel_add_benchmarks(fem bench_fem.cpp)

# The peer Sacado is LGPL: its headers are read from its source package, by the benchmarks alone.
set(sacado_dir "${TROWEL_DEPS_DIR}/sacado")
if(IS_DIRECTORY "${sacado_dir}" AND TROWEL_KOKKOS_VERSION LESS 40000)
  file(CONFIGURE OUTPUT sacado/Sacado_config.h CONTENT [[
#define HAS_C99_TR1_CMATH
#define HAVE_SACADO_CXX11
#define HAVE_SACADO_KOKKOSCORE
#define SACADO_NEW_FAD_DESIGN_IS_DEFAULT
]])
  target_include_directories(trowel_bench_fem SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/sacado" "${sacado_dir}/src"
                                                             "${sacado_dir}/src/new_design" "${sacado_dir}/src/mpl")
  target_compile_definitions(trowel_bench_fem PRIVATE TROWEL_HAS_SACADO)
endif()
