trowel_add_tests(fem test_accuracy.cpp test_derivatives.cpp test_interface.cpp test_ranks.cpp test_resources.cpp)
# The sources share one point function, whose kernels are then compiled once.
set_target_properties(trowel-test-fem PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
trowel_add_rank_tests(fem "FemRanks.*")
if(TROWEL_BACKEND STREQUAL "OPENMP")
  add_test(NAME fem.thread_counts COMMAND "${CMAKE_COMMAND}" -DPROGRAM=$<TARGET_FILE:trowel-test-fem>
                                          -P "${CMAKE_CURRENT_SOURCE_DIR}/thread_counts.cmake")
endif()
