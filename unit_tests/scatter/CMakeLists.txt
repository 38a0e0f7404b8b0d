trowel_add_tests(scatter test_derived.cpp test_scatter.cpp test_values.cpp)

# One thread has loops of its own.
if(TROWEL_BACKEND STREQUAL "OPENMP")
  add_test(NAME scatter.one_thread COMMAND trowel-test-scatter --gtest_brief=1)
  set_tests_properties(scatter.one_thread PROPERTIES ENVIRONMENT OMP_NUM_THREADS=1)
endif()
