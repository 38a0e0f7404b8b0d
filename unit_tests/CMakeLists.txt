find_package(GTest REQUIRED)

add_library(trowel_test_support STATIC support/blocker.cpp support/main.cpp support/warm_call.cpp)
trowel_configure_target(trowel_test_support Trowel::core GTest::gtest)
target_include_directories(trowel_test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/src")

set(TROWEL_SHARED_DIR "${PROJECT_SOURCE_DIR}/../shared" CACHE PATH "The folder of reference meshes and matrices")
set_property(SOURCE support/main.cpp PROPERTY COMPILE_DEFINITIONS "TROWEL_SHARED_DIR=\"${TROWEL_SHARED_DIR}\"")

# Defines the program trowel-test-<module>, and the CTest entry <module>, from the sources that follow.
function(trowel_add_tests module)
  add_executable(trowel-test-${module} ${ARGN})
  trowel_configure_target(trowel-test-${module} Trowel::${module} trowel_test_support trowel_reference)
  add_test(NAME ${module} COMMAND trowel-test-${module} --gtest_brief=1)
endfunction()

foreach(module IN LISTS TROWEL_MODULES)
  add_subdirectory(${module})
endforeach()
add_subdirectory(project)
add_subdirectory(programs)
