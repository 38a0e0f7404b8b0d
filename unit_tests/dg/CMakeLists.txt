trowel_add_tests(dg test_limiter.cpp test_mesh.cpp test_own_equations.cpp test_ranks.cpp test_rhs.cpp test_run.cpp)
set_target_properties(trowel-test-dg PROPERTIES UNITY_BUILD ON)
trowel_add_rank_tests(dg OnRanks.*)
