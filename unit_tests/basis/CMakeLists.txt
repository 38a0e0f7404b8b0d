trowel_add_tests(basis test_cell.cpp test_line.cpp)
