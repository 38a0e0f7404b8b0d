trowel_add_tests(materials test_ghosts.cpp test_operations.cpp test_outdated.cpp test_traversal.cpp test_update.cpp)
trowel_add_rank_tests(materials "GhostCells.*")
