trowel_add_tests(distributed test_collectives.cpp test_patterns.cpp test_transfers.cpp)
trowel_add_rank_tests(distributed *)
