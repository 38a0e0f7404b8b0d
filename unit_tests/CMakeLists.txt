find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_library(trowel_test_support STATIC support/blocker.cpp support/main.cpp support/warm_call.cpp)
trowel_configure_target(trowel_test_support Trowel::core GTest::gtest)
target_include_directories(trowel_test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/src")
if(distributed IN_LIST TROWEL_MODULES)
  target_link_libraries(trowel_test_support PRIVATE Trowel::distributed)
  target_include_directories(trowel_test_support PRIVATE "${PROJECT_SOURCE_DIR}/examples")
endif()

set_property(SOURCE support/main.cpp PROPERTY COMPILE_DEFINITIONS "TROWEL_SHARED_DIR=\"${TROWEL_SHARED_DIR}\"")

# Defines the program trowel-test-<module>, and the CTest entry <module>, from the sources that follow.
function(trowel_add_tests module)
  add_executable(trowel-test-${module} ${ARGN})
  trowel_configure_target(trowel-test-${module} Trowel::${module} trowel_test_support trowel_reference)
  add_test(NAME ${module} COMMAND trowel-test-${module} --gtest_brief=1)
endfunction()

# Open MPI must be told to run as root or with more ranks than cores, and it leaks. Runs without it keep the leak check.
set(TROWEL_RANKS_ENVIRONMENT
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_hwloc_base_binding_policy=none
    OMPI_MCA_mpi_yield_when_idle=1 OMP_NUM_THREADS=1 ASAN_OPTIONS=detect_leaks=0)

# Defines the CTest entries <module>.ranks1 to 4, which run the module's tests that match `filter`.
function(trowel_add_rank_tests module filter)
  if(NOT TROWEL_ENABLE_MPI)
    return()
  endif()
  foreach(ranks 1 2 3 4)
    add_test(NAME ${module}.ranks${ranks}
             COMMAND "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
                     $<TARGET_FILE:trowel-test-${module}> ${MPIEXEC_POSTFLAGS} --gtest_filter=${filter} --gtest_brief=1)
    set_tests_properties(${module}.ranks${ranks} PROPERTIES ENVIRONMENT "${TROWEL_RANKS_ENVIRONMENT}" PROCESSORS ${ranks})
  endforeach()
endfunction()

foreach(module IN LISTS TROWEL_MODULES)
  add_subdirectory(${module})
endforeach()
add_subdirectory(limits)
add_subdirectory(fuzz)
add_subdirectory(project)
add_subdirectory(programs)
