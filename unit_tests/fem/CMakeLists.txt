trowel_add_tests(fem test_accuracy.cpp test_derivatives.cpp test_interface.cpp)
# The sources share one point function, whose kernels are then compiled once.
set_target_properties(trowel-test-fem PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
