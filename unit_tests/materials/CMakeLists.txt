trowel_add_tests(materials test_operations.cpp test_traversal.cpp test_update.cpp)
