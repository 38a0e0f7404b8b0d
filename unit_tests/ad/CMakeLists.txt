trowel_add_tests(ad test_advection.cpp test_dual.cpp test_dual_math.cpp test_evaluate.cpp)
