trowel_add_tests(dg test_mesh.cpp test_own_equations.cpp test_rhs.cpp test_run.cpp)
