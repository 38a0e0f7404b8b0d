trowel_add_tests(scatter test_derived.cpp test_scatter.cpp test_values.cpp)
