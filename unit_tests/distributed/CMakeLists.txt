trowel_add_tests(distributed main.cpp test_patterns.cpp test_transfers.cpp)

if(TROWEL_ENABLE_MPI)
  foreach(ranks 1 2 3 4)
    add_test(NAME distributed.ranks${ranks}
             COMMAND "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
                     $<TARGET_FILE:trowel-test-distributed> ${MPIEXEC_POSTFLAGS} --mpi --gtest_brief=1)
    # Open MPI must be told to run as root or with more ranks than cores, and it leaks. The test without it keeps
    # the leak check.
    set_property(TEST distributed.ranks${ranks} PROPERTY ENVIRONMENT
                 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
                 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1
                 OMP_NUM_THREADS=1 ASAN_OPTIONS=detect_leaks=0)
    set_property(TEST distributed.ranks${ranks} PROPERTY PROCESSORS ${ranks})
  endforeach()
endif()
