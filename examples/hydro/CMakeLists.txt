trowel_add_program(hydro MODULES io materials
                   SOURCES main.cpp output.cpp partition.cpp problem.cpp setting.cpp start.cpp step.cpp)
if(TARGET trowel-hydro)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS problems/two_gamma.json)
  file(READ problems/two_gamma.json problem)
  file(CONFIGURE OUTPUT built_in_problem.hpp
       CONTENT "#pragma once\ninline constexpr char const* built_in_problem = R\"json(@problem@)json\";\n" @ONLY)
  target_include_directories(trowel-hydro PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endif()
