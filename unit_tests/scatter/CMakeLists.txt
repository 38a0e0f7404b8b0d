trowel_add_tests(scatter test_scatter.cpp test_values.cpp)
