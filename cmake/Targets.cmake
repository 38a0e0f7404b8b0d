# How Trowel's own targets are compiled.

set(TROWEL_COMPILE_OPTIONS "")
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  # The last two let loops that call sqrt vectorise, and position-independent code inline; no result changes.
  list(APPEND TROWEL_COMPILE_OPTIONS -Wall -Wextra -Wshadow -fno-math-errno -fno-semantic-interposition)
  if(TROWEL_ENABLE_WERROR)
    list(APPEND TROWEL_COMPILE_OPTIONS -Werror)
  endif()
  if(TROWEL_ENABLE_NATIVE AND NOT CMAKE_CROSSCOMPILING)
    include(CheckCXXCompilerFlag)
    check_cxx_compiler_flag(-march=native TROWEL_HAS_MARCH_NATIVE)
    if(TROWEL_HAS_MARCH_NATIVE)
      list(APPEND TROWEL_COMPILE_OPTIONS -march=native)
    endif()
  endif()
endif()

string(TOUPPER "CMAKE_CXX_FLAGS_${CMAKE_BUILD_TYPE}" trowel_type_flags)
if("${CMAKE_CXX_FLAGS} ${${trowel_type_flags}}" MATCHES "-Ofast|-ffast-math|-ffinite-math-only")
  message(WARNING "With ${CMAKE_MATCH_0}, the compiler drops Trowel's checks for NaN and infinity.")
endif()

# Compiles `target` with the project's options and links it to the libraries that follow.
function(trowel_configure_target target)
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_compile_options(${target} PRIVATE ${TROWEL_COMPILE_OPTIONS})
  target_link_libraries(${target} PUBLIC ${ARGN})
endfunction()

# Defines the library Trowel::<module> from the sources that follow.
function(trowel_add_module module)
  set(target trowel_${module})
  add_library(${target} ${ARGN})
  add_library(Trowel::${module} ALIAS ${target})
  list(TRANSFORM TROWEL_${module}_USES PREPEND Trowel:: OUTPUT_VARIABLE used)
  trowel_configure_target(${target} ${used})
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${module} VERSION ${PROJECT_VERSION}
                                             INSTALL_RPATH "$ORIGIN")
endfunction()

# Sets `result` to whether all the modules that follow are built.
function(trowel_has_modules result)
  set(missing ${ARGN})
  list(REMOVE_ITEM missing ${TROWEL_MODULES})
  string(COMPARE EQUAL "${missing}" "" found)
  set(${result} ${found} PARENT_SCOPE)
endfunction()
