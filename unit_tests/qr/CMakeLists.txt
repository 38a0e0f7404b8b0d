trowel_add_tests(qr test_engine.cpp test_scheduler.cpp test_sparse_qr.cpp)
