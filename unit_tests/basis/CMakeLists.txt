trowel_add_tests(basis test_line.cpp)
