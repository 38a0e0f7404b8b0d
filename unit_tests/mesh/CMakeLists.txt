trowel_add_tests(mesh test_mesh.cpp)
