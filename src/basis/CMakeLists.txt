trowel_add_module(basis gauss.cpp lagrange.cpp matrix.cpp)
