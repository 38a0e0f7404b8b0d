trowel_add_tests(dg test_mesh.cpp test_own_equations.cpp test_rhs.cpp test_run.cpp)
set_target_properties(trowel-test-dg PROPERTIES UNITY_BUILD ON)
