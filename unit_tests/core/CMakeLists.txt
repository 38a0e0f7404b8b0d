trowel_add_tests(core test_cache_hints.cpp test_launch.cpp test_queue.cpp test_sort.cpp test_values.cpp)
