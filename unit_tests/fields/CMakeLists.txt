trowel_add_tests(fields test_copy.cpp test_fill.cpp)
