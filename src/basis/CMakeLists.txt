trowel_add_module(basis cell.cpp cell_basis.cpp cell_rule.cpp gauss.cpp lagrange.cpp matrix.cpp)
