find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# Links no Kokkos, so that nvcc never has to read CLI11.
add_library(trowel_console STATIC common/command_line.cpp common/report.cpp)
trowel_configure_target(trowel_console fmt::fmt nlohmann_json::nlohmann_json)
target_link_libraries(trowel_console PRIVATE CLI11::CLI11)
# Not a definition: Kokkos's compiler launcher for CUDA would drop its quotes.
file(CONFIGURE OUTPUT release.hpp CONTENT "#pragma once\ninline constexpr char const* release = \"@PROJECT_VERSION@\";\n" @ONLY)
target_include_directories(trowel_console PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(trowel_console PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")

if(distributed IN_LIST TROWEL_MODULES)
  add_library(trowel_ranks STATIC common/ranks.cpp)
  trowel_configure_target(trowel_ranks Trowel::distributed trowel_console)
endif()

# Defines the program trowel-<name>, if the modules that it uses are built.
function(trowel_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 program "" "" "MODULES;SOURCES")
  trowel_has_modules(buildable ${program_MODULES})
  if(buildable)
    add_executable(trowel-${name} ${program_SOURCES})
    list(TRANSFORM program_MODULES PREPEND Trowel::)
    trowel_configure_target(trowel-${name} ${program_MODULES} trowel_console)
    target_link_libraries(trowel-${name} PRIVATE $<LINK_ONLY:$<TARGET_NAME_IF_EXISTS:trowel_ranks>>)
    set_target_properties(trowel-${name} PROPERTIES INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
    install(TARGETS trowel-${name} OPTIONAL)
  endif()
endfunction()

add_subdirectory(hydro)
add_subdirectory(fem)
add_subdirectory(fit)
add_subdirectory(lsq)
add_subdirectory(tour)
add_subdirectory(dg)
