trowel_add_tests(fields test_fill.cpp)
