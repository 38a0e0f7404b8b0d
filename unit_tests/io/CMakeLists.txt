trowel_add_tests(io test_gmsh.cpp test_matrix_market.cpp test_reference_meshes.cpp test_vtu.cpp)
