# The peer: the kernels of Sacado's own advection benchmark. Sacado is LGPL, so they are read from its source
# package when the build is configured, and linked into the benchmarks alone.

set(benchmark_dir "${sacado_dir}/test/performance/advection")

# Each file ends by instantiating its own driver for 50 derivatives, which is slow to compile and not needed.
foreach(name advection advection_hierarchical advection_hierarchical_dfad)
  file(READ "${benchmark_dir}/${name}.cpp" text)
  string(FIND "${text}" "#define INST_FUNC" kernels_end)
  string(SUBSTRING "${text}" 0 ${kernels_end} kernels)
  file(CONFIGURE OUTPUT ${name}_kernels.hpp CONTENT "@kernels@" @ONLY)
endforeach()

file(CONFIGURE OUTPUT Sacado_config.h CONTENT [[
#define HAS_C99_TR1_CMATH
#define HAVE_SACADO_CXX11
#define HAVE_SACADO_KOKKOSCORE
#define HAVE_SACADO_VIEW_SPEC
#define SACADO_NEW_FAD_DESIGN_IS_DEFAULT
]])

add_library(trowel_sacado_peer STATIC dfad.cpp flat.cpp hierarchical.cpp
                                      "${sacado_dir}/src/Sacado_DynamicArrayTraits.cpp")
trowel_configure_target(trowel_sacado_peer Trowel::ad)
target_compile_options(trowel_sacado_peer PRIVATE -w)
target_include_directories(trowel_sacado_peer SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}" "${benchmark_dir}"
                           "${sacado_dir}/src" "${sacado_dir}/src/new_design" "${sacado_dir}/src/mpl")
target_compile_definitions(trowel_sacado_peer INTERFACE TROWEL_HAS_SACADO)
# Each source configures Sacado with other macros.
set_target_properties(trowel_sacado_peer PROPERTIES UNITY_BUILD OFF)
