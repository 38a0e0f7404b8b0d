trowel_add_tests(ad test_advection.cpp)
