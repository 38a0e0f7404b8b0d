trowel_add_tests(io test_reference_meshes.cpp)
