trowel_add_tests(materials test_traversal.cpp)
