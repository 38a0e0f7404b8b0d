trowel_add_tests(dg test_mesh.cpp)
