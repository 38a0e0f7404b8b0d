trowel_add_tests(io test_gmsh.cpp test_matrix_market.cpp test_pvtu.cpp test_reference_meshes.cpp test_vtu.cpp)
trowel_add_rank_tests(io Pvtu.*)
